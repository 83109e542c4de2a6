// Loads smidge once, and runs each job in a fresh worker, which is the only way to stop one or to get its memory back.
import { XzReadableStream } from "xz-decompress";

/** @typedef {import("./worker.js").News} News */

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;

/** The file is in xz, which is a third smaller than the gzip that a static host would offer. */
async function download() {
  const response = await fetch("smidge.wasm.xz");
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const stream = new XzReadableStream(response.body);
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "content-type": "application/wasm" } }));
}

/** Tries again if the last call failed. */
export function load() {
  loading ??= download().catch((cause) => {
    loading = undefined;
    throw new Error(`cannot load smidge: ${cause.message}`, { cause });
  });
  return loading;
}

/**
 * @param {WebAssembly.Module} module
 * @param {import("./job.js").Job} job
 * @param {AbortSignal} signal
 * @param {(news: News) => void} listen
 * @returns {Promise<number>} the exit code
 */
export function run(module, job, signal, listen) {
  signal.throwIfAborted();
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  /** @type {Promise<number>} */
  const ended = new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.addEventListener("error", () => reject(new Error("cannot start a worker")));
    worker.addEventListener("message", (/** @type {MessageEvent<News>} */ { data }) => {
      if (!signal.aborted) listen(data);
      if (data.exit !== undefined) resolve(data.exit);
    });
  });
  worker.postMessage({ module, job });
  return ended.finally(() => worker.terminate());
}
