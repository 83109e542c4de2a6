// How much of real games `smidge check` runs, and how many one-token changes in their optimised code it catches.
// Needs Chromium and unzip. It builds in each project's dist.
//
//   node bench/mutants.mjs [--smidge path/to/smidge] [--each 10] [--seed 1] [--timeout 30] PROJECT...
//
// A change adds 1 to a number, or turns an operator into its opposite. Every such token is equally likely, whether or not
// it runs or matters. Each game is searched once, and each change is replayed up to its first difference from the source.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { runInNewContext } from "node:vm";
import { parse } from "acorn";
import { machine, printHead, printRow, scratch, smidgeBinary } from "./tools.mjs";

const { values, positionals: projects } = parseArgs({
  options: {
    smidge: { type: "string" },
    each: { type: "string", default: "10" },
    seed: { type: "string", default: "1" },
    timeout: { type: "string", default: "30" },
  },
  allowPositionals: true,
});
const smidge = smidgeBinary(values.smidge);
const PAIRS = "+ -,* /,< >=,> <=,== !=,=== !==,&& ||,& |,<< >>,++ --,+= -=,*= /=,&= |=,&&= ||=".split(",");
const OPPOSITES = new Map([
  ...PAIRS.flatMap((pair) => [pair.split(" "), pair.split(" ").reverse()]),
  ...Object.entries({ "%": "*", "**": "*", "^": "&", ">>>": "<<", "!": "", "~": "" }),
].map(([from = "", to = ""]) => [from, to]));

let randomState = Number(values.seed);
/** @param {number} count */
function randomBelow(count) {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return Math.floor((randomState / 2 ** 32) * count);
}

/** @typedef {{ code: string, pageWith: (code: string) => string }} Script */

/** @param {string} page @returns {Script} */
function longestScript(page) {
  const found = Array.from(page.matchAll(/(<script\b[^>]*>)(.*?)(?=<\/script>|$)/gis), ({ index, 1: tag = "", 2: code = "" }) => ({
    start: index + tag.length,
    code,
  }));
  const { start, code } = found.reduce((longest, next) => (next.code.length > longest.code.length ? next : longest));
  return { code, pageWith: (changed) => page.slice(0, start) + changed + page.slice(start + code.length) };
}

/** The game's script. In a packed page, a changed one takes the decoder's place and is launched as that launches it.
 * @param {string} page @returns {Script} */
function gameScript(page) {
  const outer = longestScript(page);
  let [launch, text] = ["", ""];
  const hand = (/** @type {string} */ how) => (/** @type {string} */ given) => void ([launch, text] = [how, given]);
  const element = Object.defineProperty({}, "text", { set: hand("document.head.appendChild(document.createElement`script`).text=") });
  const document = { write: hand("document.write"), createElement: () => element, head: { appendChild: () => element } };
  try {
    runInNewContext(outer.code, { eval: hand("(0,eval)"), document });
  } catch {
    return outer;
  }
  if (!launch) return outer;
  const inner = launch === "document.write" ? longestScript(text) : { code: text, pageWith: String };
  const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quoted = (/** @type {string} */ code) => JSON.stringify(inner.pageWith(code)).replace(/[<\x7f-\uffff]/g, escape);
  return { code: inner.code, pageWith: (code) => outer.pageWith(`${launch}(${quoted(code)})`) };
}

/** @param {string} code @returns {{ start: number, end: number, type: { label: string }, value?: unknown }[]} */
function tokensOf(code) {
  /** @type {import("acorn").Token[]} */
  const onToken = [];
  parse(code, { ecmaVersion: "latest", allowImportExportEverywhere: true, allowAwaitOutsideFunction: true, onToken });
  return onToken;
}

/** @param {string} code @param {number} count */
function changesOf(code, count) {
  const candidates = tokensOf(code).flatMap(({ start, end, type, value }) => {
    if (type.label === "num") return typeof value === "number" ? [{ start, end, to: String(value + 1) }] : [];
    const to = /^(string|template|regexp)$/.test(type.label) ? undefined : OPPOSITES.get(code.slice(start, end));
    return to === undefined ? [] : [{ start, end, to }];
  });
  const changes = [];
  while (changes.length < count && candidates.length) {
    const [{ start, end, to } = { start: 0, end: 0, to: "" }] = candidates.splice(randomBelow(candidates.length), 1);
    const changed = `${code.slice(0, start)} ${to} ${code.slice(end)}`;
    try {
      tokensOf(changed);
    } catch {
      continue;
    }
    const words = `${code.slice(Math.max(start - 40, 0), start)}«${code.slice(start, end)} → ${to}»${code.slice(end, end + 30)}`;
    changes.push({ changed, words, offset: Buffer.byteLength(code.slice(0, start)) });
  }
  return changes;
}

console.log(`Chromium, on ${machine}.`);
printHead("game", "unchanged", "script that ran", "game time, s", "changes", "in code that ran", "caught");
const totals = { changes: 0, reached: 0, caught: 0 };
for (const project of projects) {
  spawnSync(smidge, ["build", project, "--effort", "fast"]);
  const { code, pageWith } = gameScript(execFileSync("unzip", ["-p", join(project, "dist/game.zip"), "index.html"], { encoding: "utf8" }));
  const changes = changesOf(code, Number(values.each));
  // The first is no change. If that were caught, the others would prove nothing.
  const variants = [{ changed: code, offset: 0 }, ...changes];
  const list = scratch(`variants-${basename(resolve(project))}.json`);
  const length = Buffer.byteLength(code);
  writeFileSync(list, JSON.stringify(variants.map(({ changed, offset }) => ({ page: pageWith(changed), length, offset }))));
  const flags = ["--browser", "chromium", "--effort", "fast", "--timeout", values.timeout, "--json", "--variants", list];
  const { stdout, stderr } = spawnSync(smidge, ["check", project, ...flags], { encoding: "utf8" });
  const [control, ...results] = stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const summary = results.pop();
  if (!summary?.browsers) throw new Error(`${project}: ${stderr}`);
  const [played] = summary.browsers;
  for (const { message } of [...summary.findings, ...played.findings]) console.error(`${project}: ${message}`);
  if (control.difference) console.error(`${project}: the unchanged script differs, so no change counts as caught`);
  const isValid = !control.difference && played.comparison === "same";
  results.forEach(({ difference, has_run }, index) => {
    const outcome = difference ? `caught in play ${difference.play}, frame ${difference.frame}` : has_run ? "missed" : "never ran";
    console.error(`${project}: ${outcome}: ${JSON.stringify(changes[index]?.words)}`);
  });
  const reached = results.filter((result) => result.has_run).length;
  const caught = results.filter((result) => isValid && result.difference).length;
  const unchanged = `${summary.outcome}, ${played.comparison}`;
  printRow(basename(resolve(project)), unchanged, `${played.percent_ran}%`, Math.round(played.seconds_played), changes.length, reached, caught);
  Object.assign(totals, { changes: totals.changes + changes.length, reached: totals.reached + reached, caught: totals.caught + caught });
}
printRow("all", "", "", "", totals.changes, totals.reached, totals.caught);
