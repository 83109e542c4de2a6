// Runs the `smidge` command once, and tells the page what it says and writes.
import { ConsoleStdout, File, OpenFile, WASI, wasi } from "@bjorn3/browser_wasi_shim";

import { Disk } from "./disk.js";

/**
 * @typedef {object} Summary What `smidge build --json` prints.
 * @property {string | null} output
 * @property {number} bytes
 * @property {number} budget
 * @property {number | null} [originalBytes] Of a finished zip.
 * @property {number} [tokens] Of a cart.
 * @property {number} [tokenLimit]
 */
/**
 * @typedef {object} News
 * @property {number} [progress] From 0 to 1.
 * @property {string} [message]
 * @property {{ summary?: Summary, files: ReturnType<Disk["written"]> }} [result]
 * @property {string} [report] A page.
 * @property {number} [exit] The exit code, which comes last.
 */

/** Starts each record of `src/cli/wrapper.rs`. */
const RECORD = "\x1e";
const FAILED = 2;

/** @param {News} news */
const tell = (news) => postMessage(news);

/** @param {string} line */
const relay = (line) => tell(line.startsWith(RECORD) ? JSON.parse(line.slice(1)) : { message: line });

/**
 * A stream that does not pass for a terminal, which would get colours and a progress bar.
 * @param {(line: string) => void} listen
 */
function pipe(listen) {
  const fd_fdstat_get = () => ({ ret: 0, fdstat: new wasi.Fdstat(wasi.FILETYPE_UNKNOWN, 0) });
  return Object.assign(ConsoleStdout.lineBuffered(listen), { fd_fdstat_get });
}

/** @param {WebAssembly.Module} module */
async function prepare(module) {
  const system = new WASI([], [], [], { debug: false });
  return { system, instance: await WebAssembly.instantiate(module, { wasi_snapshot_preview1: importsOf(system) }) };
}

/**
 * @param {Awaited<ReturnType<typeof prepare>>} prepared
 * @param {import("./job.js").Job} job
 */
function run({ system, instance }, job) {
  const disk = new Disk(job);
  // The summary is printed ahead of the work on the report, so the download need not wait for that.
  const output = pipe((line) => tell({ result: { summary: JSON.parse(line), files: disk.written() } }));
  system.fds = [new OpenFile(new File([])), output, pipe(relay), disk];
  system.args = ["smidge", "--wrapper", ...job.command, ...job.extraFlags];
  system.env = [`PWD=/${job.folder}`];
  const exit = system.start(/** @type {Parameters<WASI["start"]>[0]} */ (/** @type {unknown} */ (instance)));
  if (exit === FAILED) return exit;
  tell(job.report ? { report: disk.text(job.report) } : { result: { files: disk.written() } });
  return exit;
}

/**
 * The shim counts the characters of the arguments where it should count their bytes.
 * @param {WASI} system
 */
function importsOf(system) {
  /** @type {(countAddress: number, sizeAddress: number) => number} */
  const args_sizes_get = (countAddress, sizeAddress) => {
    const memory = new DataView(system.inst.exports.memory.buffer);
    memory.setUint32(countAddress, system.args.length, true);
    memory.setUint32(sizeAddress, new TextEncoder().encode(system.args.join("\0")).length + 1, true);
    return 0;
  };
  return { ...system.wasiImport, args_sizes_get };
}

/** @param {Error} error */
function explain({ name, message }) {
  if (/call stack|recursion/.test(message)) return "the input nests too deeply for a browser; the command goes further";
  return name === "Error" ? message : `smidge stopped (${message}); the browser may have run out of memory`;
}

/** The module comes first, and then one job. @type {ReturnType<typeof prepare> | undefined} */
let preparing;
addEventListener("message", async ({ data }) => {
  if (!preparing) return void (preparing = prepare(data));
  try {
    tell({ exit: run(await preparing, data) });
  } catch (error) {
    tell({ message: `error: ${explain(/** @type {Error} */ (error))}`, exit: FAILED });
  }
});
