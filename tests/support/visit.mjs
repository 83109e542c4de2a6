// node visit.mjs FOLDER PAGE...: opens each page in one Chromium, and prints what each logged and threw, as JSON.
// The server names no charset, and the pages lie in folders below its root, as on the js13k site.
import { readFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const [folder, ...pages] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
  const body = await readFile(join(folder, path)).catch(() => undefined);
  const status = body ? 200 : path === "/favicon.ico" ? 204 : 404;
  response.writeHead(status, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

const names = ["chromium", "chromium-browser", "google-chrome"];
const onPath = process.env.PATH.split(delimiter).flatMap((place) => names.map((name) => join(place, name)));
const executablePath = process.env.SMIDGE_CHROMIUM ?? onPath.find((path) => existsSync(path));
const browser = await chromium.launch({ executablePath, ...(executablePath ? {} : { channel: "chrome" }) });
const tab = await browser.newPage();
tab.setDefaultTimeout(300_000);
let events;
tab.on("console", (message) => message.type() !== "warning" && events.push(message.text()));
tab.on("pageerror", (error) => events.push(`threw ${error.name}`));

const results = [];
for (const page of pages) {
  results.push((events = []));
  await tab.goto(`http://127.0.0.1:${server.address().port}/${page}`);
  // A page that waits for something sets `finished` to a promise. Other pages get two turns of their timers.
  await tab.evaluate("Promise.resolve(window.finished).then(() => new Promise((done) => setTimeout(setTimeout, 60, done)))");
}
await browser.close();
server.close();
console.log(JSON.stringify(results));
