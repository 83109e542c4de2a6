// What the drivers share. Each is run as `node DRIVER SMIDGE`, in the folder of its project.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { withBrowser } from "../demos/browser.mjs";

/** Starts `smidge dev` and Chromium, and hands `play` the browser and the page's URL. */
export async function withDev(play) {
  const server = spawn(process.argv[2], ["dev", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [line] = await once(server.stdout, "data");
    await withBrowser((browser) => play(browser, String(line).replace("serving", "").trim()));
  } finally {
    server.kill();
  }
}
