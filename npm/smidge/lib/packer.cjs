// Roadroller's interface over smidge's packer.
"use strict";

const { run, runSync } = require("./process.cjs");

/**
 * @typedef {import("../index.cjs").Input} Input
 * @typedef {import("../index.cjs").OptimizerProgress} OptimizerProgress
 * @typedef {object} Answer what `src/cli/roadroller/packer.rs` made
 * @property {string} firstLine
 * @property {string} secondLine
 * @property {string[]} freeVars
 * @property {number} payloadBytes
 * @property {number} deflatedBytes
 * @property {object | null} plan
 */

const InputType = Object.freeze({ JS: "js", Text: "text" });
const InputAction = Object.freeze({ Eval: "eval", Write: "write", Console: "console", Return: "return" });
const DynamicModelFlags = Object.freeze({ Quotes: 1 });

/** Scripts hand one to `Packer`. It has nothing to hold, since the work is done in another process. */
class ResourcePool {}

/** Scripts hand the result to `Packer`, which finds its own contexts. */
const defaultSparseSelectors = (count = 12) => Array.from({ length: count }, (_, index) => index);

/**
 * @param {Input[]} inputs
 * @returns {Input}
 */
function onlyInput(inputs) {
  if (!Array.isArray(inputs) || inputs.length !== 1) throw new Error("Packer: give a list of exactly one input");
  const [{ data, type, action }] = inputs;
  if (!Object.values(InputType).includes(type)) throw new Error(`Packer: the type is "js" or "text", not ${type}`);
  if (!Object.values(InputAction).includes(action)) throw new Error(`Packer: the action is "eval", "write", "console" or "return", not ${action}`);
  if (typeof data !== "string") throw new Error("Packer: the data must be a string");
  // Half of a surrogate pair has no UTF-8 form. In a script it stands in a literal, where an escape means the same.
  const escaped = data.replace(/\p{Surrogate}/gu, (half) => JSON.stringify(half).slice(1, -1));
  if (type === "text" && escaped !== data) throw new Error("Packer: the text holds half of a surrogate pair");
  return { data: escaped, type, action };
}

class Packer {
  #request;
  /** @type {Answer | undefined} */
  #best;

  /**
   * @param {Input[]} inputs
   * @param {import("../index.cjs").PackerOptions} [options]
   */
  constructor(inputs, options) {
    this.#request = { input: onlyInput(inputs), dirty: Boolean(options?.allowFreeVars) };
  }

  /** The decoder's table is 50 million floats. */
  get memoryUsageMB() {
    return 200;
  }

  /**
   * @param {number | OptimizerProgress} [level]
   * @param {OptimizerProgress} [progress]
   * @returns {Promise<import("../index.cjs").OptimizerResult>}
   */
  async optimize(level, progress) {
    if (typeof level === "function") return this.optimize(1, level);
    const start = performance.now();
    const best = { sparseSelectors: defaultSparseSelectors() };
    const stop = new AbortController();
    /** @type {(pass: string, size: number, bestUpdated: boolean, passRatio?: number) => Promise<void>} */
    const report = async (pass, size, bestUpdated, passRatio) => {
      const info = { pass, passRatio, current: best, currentSize: size, currentRejected: false, best, bestSize: size, bestUpdated };
      if (!stop.signal.aborted && (await progress?.(info)) === false) stop.abort();
    };

    // The search knows no exact size until it ends, so it is shown at the size that it starts from.
    const initialSize = progress ? (this.#best ?? (await this.#search(0, {}))).deflatedBytes : Infinity;
    await report("initial", initialSize, true);
    /** @param {number} ratio */
    const onProgress = async (ratio) => (ratio < 1 ? report("search", initialSize, false, ratio) : undefined);
    const { deflatedBytes } = await this.#search(Number(level) >= 2 ? 2 : 1, { onProgress, signal: stop.signal });
    await report("search", deflatedBytes, deflatedBytes < initialSize, 1);
    if (stop.signal.aborted) throw new Error("search aborted");
    return { elapsedMsecs: performance.now() - start, best, bestSize: deflatedBytes };
  }

  /** @returns {import("../index.cjs").Packed} */
  makeDecoder() {
    const { firstLine, secondLine, freeVars, payloadBytes, deflatedBytes } =
      this.#best ?? this.#keep(runSync(["packer"], { ...this.#request, level: 0 }));
    return { firstLine, secondLine, freeVars, firstLineLengthInBytes: payloadBytes, estimateLength: () => deflatedBytes };
  }

  /**
   * @param {number} level
   * @param {import("../index.cjs").RunOptions} options
   */
  async #search(level, options) {
    return this.#keep(await run(["packer"], { ...options, request: { ...this.#request, level, plan: this.#best?.plan } }));
  }

  /**
   * @param {{ stdout: string }} outcome
   * @returns {Answer} the best so far
   */
  #keep({ stdout }) {
    /** @type {Answer} */
    const answer = JSON.parse(stdout);
    return (this.#best = this.#best && this.#best.deflatedBytes <= answer.deflatedBytes ? this.#best : answer);
  }
}

module.exports = { Packer, ResourcePool, InputType, InputAction, DynamicModelFlags, defaultSparseSelectors };
