// Rebuilds finished entries, and gives the median gain. With --check, each is also played against its original in
// Chromium. A game that does not repeat itself is judged by the rules alone. If a rebuilt game fails, its original is
// played too.
//
//   node bench/entries.mjs [--smidge FILE] [--effort LEVEL] [--check] [--steps N] [--seconds N] ZIP...
import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

import { machine, scratchFolder, smidgeBinary } from "./tools.mjs";

const { values, positionals: zips } = parseArgs({
  allowPositionals: true,
  options: {
    smidge: { type: "string" },
    effort: { type: "string", default: "default" },
    check: { type: "boolean" },
    steps: { type: "string", default: "10" },
    seconds: { type: "string", default: "2" },
  },
});
if (zips.length === 0) throw new Error("name the zips to rebuild");
const binary = smidgeBinary(values.smidge);

/**
 * @param {string[]} args
 * @returns {{ result: any, said: string }} its JSON, or null after an error, and what it printed beside that
 */
function smidge(...args) {
  const { stdout, stderr } = spawnSync(binary, [...args, "--json"], { encoding: "utf8" });
  return { result: JSON.parse(stdout || "null"), said: stderr };
}

/**
 * `fault` is what keeps a zip from passing, and empty if it passes.
 * @param {string} folder for screenshots
 * @param {string[]} args
 * @returns {{ fault: string, hasVerdict: boolean }}
 */
function check(folder, ...args) {
  const play = ["--browser", "chromium", "--steps", values.steps, "--seconds", values.seconds, "--timeout", "180"];
  const { result, said } = smidge("check", ...args, ...play, "--screenshots", folder);
  if (!result) return { fault: said, hasVerdict: false };
  const error = [result, ...result.browsers].flatMap(({ findings }) => findings).find(({ severity }) => severity === "error");
  return { fault: result.passed ? "" : (error?.message ?? result.outcome), hasVerdict: result.passed || error !== undefined };
}

/** @param {string} text */
const cell = (text) => text.replace(/[\s|]+/g, " ").slice(0, 200);

/** @type {number[]} */
const gains = [];
const counts = { rebuilt: 0, passed: 0, failedAsBefore: 0 };
console.log("| entry | submitted | rebuilt | gain | outcome |\n|---|--:|--:|--:|---|");
for (const zip of zips) {
  const name = basename(zip, ".zip");
  const folder = scratchFolder(join("entries", name));
  const output = join(folder, "rebuilt.zip");
  const { result, said } = smidge("build", zip, "--effort", values.effort, "-o", output);
  if (!result) {
    console.log(`| ${name} | | | | not rebuilt: ${cell(said.slice(said.indexOf("error: ")))} |`);
    continue;
  }
  counts.rebuilt++;
  gains.push(result.originalBytes - result.bytes);
  let outcome = said.includes(" unpacks to ") ? "unpacked" : "had no decoder";
  if (values.check) {
    const compared = check(folder, output, "--against", zip);
    const ours = (compared.hasVerdict ? compared : check(folder, output)).fault;
    const theirs = ours && check(folder, zip).fault;
    if (!ours) counts.passed++;
    if (theirs) counts.failedAsBefore++;
    outcome += ours ? `, fails: ${cell(ours)}` : compared.hasVerdict ? ", passes" : ", passes by the rules alone";
    if (theirs) outcome += `; so does the original: ${cell(theirs)}`;
  }
  console.log(`| ${name} | ${result.originalBytes} | ${result.bytes} | ${gains.at(-1)} | ${outcome} |`);
}

gains.sort((a, b) => a - b);
const median = ((gains[(gains.length - 1) >> 1] ?? NaN) + (gains[gains.length >> 1] ?? NaN)) / 2;
console.log(`\n${counts.rebuilt} of ${zips.length} rebuilt at the effort ${values.effort}, on ${machine}.`);
console.log(`The gain in bytes: median ${median}, least ${gains[0]}, most ${gains.at(-1)}.`);
if (values.check) console.log(`${counts.passed} pass, and ${counts.failedAsBefore} fail where the original does too.`);
