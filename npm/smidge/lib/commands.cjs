// The commands as functions.
"use strict";

const { readFile } = require("node:fs/promises");
const { resolve } = require("node:path");

const { run } = require("./process.cjs");

const RUN_OPTIONS = ["cwd", "onProgress", "signal"];

/**
 * Turns `{ keepGlobals: true, effort: "max" }` into `--keep-globals --effort=max`.
 * @param {object} options
 * @param {string[]} known
 */
function flags(options, known) {
  const given = Object.entries(options).filter(([key, value]) => !RUN_OPTIONS.includes(key) && value !== undefined);
  return given.flatMap(([key, value]) => {
    if (!known.includes(key)) throw new TypeError(`unknown option ${key}; the options are ${[...known, ...RUN_OPTIONS].join(", ")}`);
    const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return value === false ? [] : [value === true ? flag : `${flag}=${value}`];
  });
}

/**
 * @param {string[]} args
 * @param {import("../index.cjs").RunOptions} options
 * @returns {Promise<import("../index.cjs").Result>}
 */
async function sizes([command, ...args], options) {
  const { stdout, failed, warnings } = await run([command, "--json", ...args], options);
  const result = JSON.parse(stdout);
  return { ...result, output: result.output && resolve(options.cwd ?? "", result.output), overBudget: failed, warnings };
}

/** @type {typeof import("../index.cjs").build} */
const build = async (path = ".", options = {}) =>
  sizes(["build", ...flags(options, ["output", "target", "effort", "report"]), "--", path], options);

/** @type {typeof import("../index.cjs").pack} */
async function pack(file, options) {
  if (!options?.output) throw new TypeError("pack needs the option output");
  return sizes(["pack", ...flags(options, ["output", "packer", "dirty", "target", "effort"]), "--", file], options);
}

/** @type {typeof import("../index.cjs").minify} */
async function minify(file, options = {}) {
  const { stdout, warnings } = await run(["minify", ...flags(options, ["output", "keepGlobals", "effort"]), "--", file], options);
  const code = options.output ? await readFile(resolve(options.cwd ?? "", options.output), "utf8") : stdout.slice(0, -1);
  return { code, warnings };
}

module.exports = { build, pack, minify, flags, sizes };
