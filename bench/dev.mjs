// Times `smidge dev` on a 13 KB game, as a real browser sees it: from a save to the edited script running in the
// reloaded page, and to the first size on the badge.
//
//   node bench/dev.mjs [path/to/smidge]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../tests/support/launch.mjs";
import { packagePath } from "./corpus.mjs";
import { machine, root } from "./tools.mjs";

const SAVES = 10;
const GOALS = { reload: 500, size: 3000 };
const PATIENCE = 120_000;

const smidge = resolve(process.argv[2] ?? join(root, "target/release/smidge"));
const engine = packagePath("littlejsengine");
if (!existsSync(engine)) throw new Error("The game is missing: run `npm ci` in bench/.");

/** @param {string} name @param {number[]} times @param {number} goal */
function report(name, times, goal) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  const [median = 0, worst = 0] = [sorted[sorted.length >> 1], sorted.at(-1)];
  console.log(`${name}: median ${median} ms, worst ${worst} ms (goal: under ${goal} ms)`);
  if (worst >= goal) process.exitCode = 1;
}

const work = mkdtempSync(join(tmpdir(), "smidge-bench-dev-"));
for (const folder of ["src", "examples/js13k"]) cpSync(join(engine, folder), join(work, folder), { recursive: true });
const script = join(work, "examples/js13k/game.js");
const original = readFileSync(script, "utf8");

const browser = await launchChromium("--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
const server = spawn(smidge, ["dev", join(work, "examples/js13k"), "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  await once(server, "spawn");
  const [line] = await once(createInterface(server.stdout), "line");
  // Small, as WebGL without a graphics card takes its time from the build.
  const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
  page.setDefaultTimeout(PATIENCE);
  const sizeShown = () =>
    page.waitForFunction(
      () => document.querySelector("smidge-dev")?.shadowRoot?.textContent?.match(/\d (left|over)/),
      null,
      { polling: 10 },
    );
  await page.goto(line.slice(line.indexOf("http")));
  await sizeShown();

  const reloads = [];
  const sizes = [];
  for (let save = 0; save < SAVES; save++) {
    // Each save interrupts the default build of the one before, as happens when someone is typing.
    await sleep(300);
    const ran = page.waitForEvent("console", (message) => message.text() === `save ${save}`);
    const start = performance.now();
    writeFileSync(script, `${original}\nconsole.log("save ${save}");\n`);
    await ran;
    reloads.push(performance.now() - start);
    await sizeShown();
    sizes.push(performance.now() - start);
  }
  console.log(`${SAVES} saves, ${machine}; badge: ${await page.locator("#badge").textContent()}`);
  report("save to reload", reloads, GOALS.reload);
  report("save to the first size", sizes, GOALS.size);
} finally {
  server.kill();
  await browser.close();
  rmSync(work, { recursive: true, force: true, maxRetries: 5 });
}
