// The playground against the command on one thread: whether their files are the same, and how long each takes.
//
//   node playground/build.mjs && node bench/playground.mjs [SMIDGE] [--runs N]
import { cpSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { browsers, byCommand, inBrowser } from "../tests/playground/compare.mjs";
import { corpus } from "./corpus.mjs";
import { advzipSize, machine, printHead, printRow, root, scratch, scratchFolder, smidgeBinary, stockPage } from "./tools.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { runs: { type: "string", default: "2" } } });
const runs = Number(values.runs);
const smidge = smidgeBinary(positionals[0]);
const site = join(root, "playground/dist");

/** @param {string} name */
function example(name) {
  const copy = scratchFolder(name);
  cpSync(join(root, "examples", name), copy, { recursive: true, filter: (path) => basename(path) !== "dist" });
  return copy;
}

const [{ name: library, text }] = corpus();
const [script, zip, broken] = ["pasted", "zipped", "broken"].map(scratchFolder);
writeFileSync(join(broken, "main.js"), "(");
writeFileSync(join(script, "main.js"), text);
advzipSize(stockPage("<!doctype html><body>", text, "1"));
cpSync(scratch("peer.zip"), join(zip, "old.zip"));

/** @type {(import("../tests/playground/compare.mjs").Case & { name: string })[]} */
const cases = [
  { name: `${library}, pasted`, path: script, way: "paste", command: "build main.js" },
  { name: `${library}, in a Roadroller zip`, path: zip, way: "drop", command: "build old.zip" },
  ...["repair", "starter", "epicycles"].map((name) => ({ name, path: example(name), way: /** @type {const} */ ("folder"), command: "build" })),
];

/** Its error shows that smidge has loaded, and runs too little to warm it up. */
const opening = { ...cases[0], path: broken };
const timed = [opening, ...cases];
/** @type {Record<string, number>} */
const loading = {};
const rows = cases.map(({ name }) => ({ name, best: /** @type {Record<string, number>} */ ({}), isSame: true }));
/** @type {(index: number, side: string, seconds: number) => void} */
const note = (index, side, seconds) => void (rows[index].best[side] = Math.min(seconds, rows[index].best[side] ?? Infinity));
for (let run = 0; run < runs; run++) {
  const expected = cases.map((given) => byCommand(smidge, given));
  expected.forEach(({ seconds }, index) => note(index, "command", seconds));
  for (const browser of Object.keys(browsers)) {
    const [opened, ...shown] = await inBrowser(browser, site, timed);
    loading[browser] = Math.min(opened.seconds, loading[browser] ?? Infinity);
    for (const [index, { downloads, seconds }] of shown.entries()) {
      note(index, browser, seconds);
      console.error(`${rows[index].name}: ${seconds.toFixed(2)} s in ${browser}, against ${expected[index].seconds.toFixed(2)} s`);
      rows[index].isSame &&= expected[index].status !== 2 && isDeepStrictEqual(downloads, expected[index].files);
    }
  }
}

const files = readdirSync(site, { recursive: true, encoding: "utf8" }).map((path) => statSync(join(site, path)));
console.log(`The site is ${files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0)} bytes.`);
for (const [browser, seconds] of Object.entries(loading)) console.log(`${browser} loads it in ${seconds.toFixed(1)} s.`);
console.log(`Times are from the input to the offer of a download, the best of ${runs} runs, on ${machine}.`);
printHead("input", "command, s", ...Object.keys(browsers).map((browser) => `${browser}, times that`), "same bytes");
for (const { name, best, isSame } of rows) {
  const ratios = Object.keys(browsers).map((browser) => (best[browser] / best.command).toFixed(1));
  printRow(name, best.command.toFixed(2), ...ratios, isSame ? "yes" : "NO");
}
