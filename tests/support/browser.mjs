// One Chromium, and a server on loopback for it. The server names no charset, and pages lie in folders below its root,
// as on the js13k site.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import describer from "./describe.cjs";
import { launchChromium } from "./launch.mjs";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};
const TABS = 2;

/** Runs `work` on each item, `width` at a time, and gives the results in order. */
export async function inParallel(items, width, work) {
  const results = [];
  let next = 0;
  const lane = async (_, index) => {
    while (next < items.length) {
      const at = next++;
      results[at] = await work(items[at], index);
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}

/** Runs ahead of each page. It counts what the page still waits for, so that a visit need not sit idle. */
function instrument(describe) {
  const { setTimeout: later, clearTimeout: cancel, Promise: Wait } = window;
  const waiting = new Set();
  // A tab's name outlives its page.
  if (top === self) window.name = "";
  if (describe) {
    const { log } = console;
    console.log = (...values) => log(values.map((value) => describe(value)).join(" "));
  }
  window.setTimeout = (job, delay, ...rest) => {
    const id = later(job, delay, ...rest);
    if (!(delay > 300)) {
      waiting.add(id);
      later(() => waiting.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => (waiting.delete(id), cancel(id));
  window.Worker = new Proxy(Worker, {
    construct(...parts) {
      const worker = Reflect.construct(...parts);
      waiting.add(worker);
      for (const type of ["message", "error"]) worker.addEventListener(type, () => waiting.delete(worker));
      return worker;
    },
  });
  const settle = async (patience) => {
    // A page that waits for anything else sets `finished` to a promise.
    await window.finished;
    const pause = (time) => new Wait((done) => later(done, time));
    await pause(patience);
    for (let turn = 0; turn < 200 && waiting.size; turn++) await pause(10);
    await pause(0);
  };
  Object.defineProperty(navigator, "settle", { value: settle });
}

/**
 * Serves `folder`. With `byStructure` a logged value is written by describe.cjs, and otherwise as the console shows it.
 * `prepare` gets each of Playwright's pages before its first visit.
 */
export async function openBrowser(folder, { byStructure = false, prepare } = {}) {
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const body = await readFile(join(folder, path)).catch(() => undefined);
    const status = body ? 200 : path === "/favicon.ico" ? 204 : 404;
    response.writeHead(status, { "content-length": body?.length ?? 0, "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

  const browser = await launchChromium();

  const tabs = [];
  async function newTab() {
    const tab = { page: await browser.newPage(), events: [] };
    tab.page.setDefaultTimeout(300_000);
    tab.page.on("console", (message) => message.type() !== "warning" && tab.events.push(message.text()));
    tab.page.on("pageerror", (error) => tab.events.push(`threw ${error.name}`));
    await tab.page.addInitScript(`(${instrument})(${byStructure ? `(${describer})()` : ""})`);
    await prepare?.(tab.page);
    return tab;
  }

  /**
   * What each page logs and throws, up to `patience` milliseconds after its load and the end of its short timers.
   * With `look`, what that gives for Playwright's page is added. With `mayReject`, a `window.finished` that rejects is logged.
   */
  const visit = (pages, { patience = 0, look, mayReject = false } = {}) =>
    inParallel(pages, TABS, async (path, lane) => {
      const tab = (tabs[lane] ??= await newTab());
      tab.events = [];
      await tab.page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
      await tab.page.evaluate(`navigator.settle(${patience})`).catch((error) => {
        if (!mayReject) throw error;
        tab.events.push("rejected");
      });
      const seen = look ? await look(tab.page) : [];
      return [...tab.events, ...seen];
    });

  return {
    visit,
    async close() {
      await browser.close();
      server.close();
    },
  };
}
