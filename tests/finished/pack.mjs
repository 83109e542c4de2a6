// Packs game.js and page.html, from the current folder, with other people's packers: each form to a file of its name.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

import { Packer } from "roadroller";

const requireOfBench = createRequire(new URL("../../bench/", import.meta.url));
const [game, page] = ["game.js", "page.html"].map((name) => readFileSync(name, "utf8"));

/**
 * @param {any} input
 * @param {boolean} allowFreeVars
 */
function roadroller(input, allowFreeVars) {
  const { firstLine, secondLine } = new Packer([input], { allowFreeVars, maxMemoryMB: 10 }).makeDecoder();
  return `${firstLine}\r\n${secondLine}`;
}

const script = { data: game, type: "js", action: "eval" };
const dirty = roadroller(script, true);
const [crushed] = requireOfBench("regpack").packer.runPacker(game, {
  crushGainFactor: 2, crushLengthFactor: 1, crushCopiesFactor: 0, crushTiebreakerFactor: 1, useES6: true, varsNotReassigned: "",
});
const [jsCrush, regPack] = crushed.result.map((/** @type {[number, string]} */ [, code]) => code);
const forms = {
  clean: roadroller(script, false),
  dirty,
  minified: requireOfBench("terser").minify_sync(`onload = () => { ${dirty} }`).code,
  write: roadroller({ data: page, type: "text", action: "write" }, false),
  jsCrush,
  regPack,
  twice: roadroller({ ...script, data: regPack }, false),
};
for (const [name, code] of Object.entries(forms)) writeFileSync(`${name}.packed`, code);
