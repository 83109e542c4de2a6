// Loads smidge once, and runs each job in a fresh worker, which is the only way to stop one or to get its memory back.
import { XzReadableStream } from "xz-decompress";

/** @typedef {import("./worker.js").News} News */

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;
/** Started ahead of the next job, since that takes longer than a small build. @type {ReturnType<typeof start> | undefined} */
let spare;

/** @param {WebAssembly.Module} module */
function start(module) {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const failed = new Promise((resolve) => worker.addEventListener("error", resolve));
  worker.postMessage(module);
  return { worker, failed };
}

/** The file is in xz, which is a third smaller than the gzip that a static host would offer. */
async function download() {
  const response = await fetch("smidge.wasm.xz");
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const stream = new XzReadableStream(response.body);
  const module = await WebAssembly.compileStreaming(new Response(stream, { headers: { "content-type": "application/wasm" } }));
  spare = start(module);
  return module;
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
  const { worker, failed } = spare ?? start(module);
  spare = undefined;
  /** @type {Promise<number>} */
  const ended = new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    void failed.then(() => reject(new Error("cannot start a worker")));
    worker.addEventListener("message", (/** @type {MessageEvent<News>} */ { data }) => {
      if (!signal.aborted) listen(data);
      if (data.result || data.exit !== undefined) spare ??= start(module);
      if (data.exit !== undefined) resolve(data.exit);
    });
  });
  worker.postMessage(job);
  return ended.finally(() => worker.terminate());
}
