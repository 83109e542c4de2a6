// Gives the same inputs to the playground in a browser and to the command, for the test and the benchmark.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";

import { findProgram, launchChromium } from "../support/launch.mjs";

/**
 * @typedef {object} Case
 * @property {string} path A folder that holds the input, and nothing else.
 * @property {"paste" | "drop" | "folder"} way
 * @property {string} command What the command is told in that folder.
 * @property {string} [effort]
 * @property {string} [target]
 */
/** @typedef {Case & { folder: string, files: { path: string, data: number[] }[] }} Order */
/**
 * @typedef {object} Shown
 * @property {Record<string, number[]>} downloads
 * @property {string} status
 * @property {string} messages
 * @property {string} command
 * @property {boolean} hasReport
 * @property {number} seconds Until the download is offered.
 */

/** @type {Record<string, string | undefined>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const PATIENCE_MS = 20 * 60_000;

/** @param {string} folder */
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => statSync(join(folder, path)).isFile());

/**
 * Serves the playground below the root, as a static host would.
 * @param {string} site
 * @param {Record<string, (request: import("node:http").IncomingMessage) => string | Promise<string>>} routes
 */
export async function serve(site, routes = {}) {
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const file = join(site, path.replace(/^\/site\//, ""));
    const body = routes[path] ? await routes[path](request) : existsSync(file) ? readFileSync(file) : undefined;
    response.writeHead(body === undefined ? 404 : 200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${Object(server.address()).port}`;
}

/** Each opens a page, and gives the function that closes it. @type {Record<string, (url: string) => Promise<() => Promise<unknown>>>} */
export const browsers = {
  async Chromium(url) {
    const browser = await launchChromium();
    await (await browser.newPage()).goto(url);
    return () => browser.close();
  },
  async Firefox(url) {
    const program = findProgram("SMIDGE_FIREFOX", ["firefox", "firefox-esr"]) ?? assert.fail("this needs firefox");
    const profile = mkdtempSync(join(tmpdir(), "smidge-firefox-"));
    const env = { ...process.env, HOME: profile };
    const firefox = spawn(program, ["--headless", "--no-remote", "--profile", profile, url], { env, stdio: "ignore" });
    const exit = once(firefox, "exit");
    return async () => {
      firefox.kill();
      await exit;
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    };
  },
};

/**
 * @param {string} browser
 * @param {string} site the built playground
 * @param {Case[]} cases
 */
export async function inBrowser(browser, site, cases) {
  const orders = cases.map((given) => ({
    ...given,
    folder: basename(given.path),
    files: filesUnder(given.path).map((path) => ({ path, data: [...readFileSync(join(given.path, path))] })),
  }));
  /** @type {Shown[]} */
  const shown = [];
  const events = new EventTarget();
  const origin = await serve(site, {
    "/hand.html": () => "<!doctype html><script type=module src=hand.js></script>",
    "/hand.js": () => readFileSync(join(import.meta.dirname, "hand.js"), "utf8"),
    "/orders": () => JSON.stringify(orders),
    async "/shown"(request) {
      if (shown.push(/** @type {Shown} */ (await json(request))) === cases.length) events.dispatchEvent(new Event("done"));
      return "";
    },
  });
  const done = once(events, "done", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const close = await browsers[browser](`${origin}/hand.html`);
  await done.finally(close);
  return shown;
}

/**
 * Runs the command on one thread, in a copy of the folder.
 * @param {string} smidge
 * @param {Case} given
 */
export function byCommand(smidge, { path, command }) {
  const cwd = mkdtempSync(join(tmpdir(), "smidge-command-"));
  cpSync(path, cwd, { recursive: true });
  const start = performance.now();
  const env = { ...process.env, RAYON_NUM_THREADS: "1" };
  const { status, stderr } = spawnSync(smidge, command.split(" "), { cwd, env, encoding: "utf8" });
  const seconds = (performance.now() - start) / 1000;
  const written = filesUnder(cwd).filter((file) => !basename(file).startsWith(".") && !existsSync(join(path, file)));
  const files = Object.fromEntries(written.map((file) => [basename(file), [...readFileSync(join(cwd, file))]]));
  rmSync(cwd, { recursive: true });
  return { status, stderr, files, seconds };
}
