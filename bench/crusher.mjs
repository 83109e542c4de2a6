// `smidge pack --target js1k --dirty` against RegPack's best over a grid of its factors: raw bytes.
//
//   node bench/crusher.mjs [path/to/smidge]
import { statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { smallPrograms } from "./corpus.mjs";
import { geometricMean, machine, printHead, printRow, scratch, seconds, smidgeBinary } from "./tools.mjs";

const { packer } = createRequire(import.meta.url)("regpack");
const smidge = smidgeBinary(process.argv[2]);

/**
 * RegPack as a packer alone: its renaming and hashing edit the text, which `pack` never does.
 * @param {string} text
 */
function regPackBytes(text) {
  const grid = [1, 2].flatMap((gain) => [0, 1].flatMap((length) => [0, 1].map((copies) => [gain, length, copies])));
  const sizes = grid.flatMap(([crushGainFactor, crushLengthFactor, crushCopiesFactor]) => {
    const factors = { crushGainFactor, crushLengthFactor, crushCopiesFactor, crushTiebreakerFactor: 1 };
    /** @type {{ result: [number, string][] }[]} */
    const methods = packer.runPacker(text, { ...factors, useES6: true, varsNotReassigned: "" });
    return methods.flatMap(({ result }) => result.map(([, script]) => Buffer.byteLength(script)).filter(Boolean));
  });
  return Math.min(Buffer.byteLength(text), ...sizes);
}

console.log(`Bytes of script, on ${machine}.`);
printHead("input", "bytes", "RegPack", "smidge", "seconds");
const ratios = smallPrograms().map(({ name, text }) => {
  const [input, output] = [scratch(`${name}.js`), scratch("crushed.js")];
  writeFileSync(input, text);
  const time = seconds(smidge, ["pack", input, "-o", output, "--target", "js1k", "--dirty", "--json"]);
  const [peer, own] = [regPackBytes(text), statSync(output).size];
  printRow(name, text.length, peer, own, time.toFixed(1));
  return own / peer;
});
console.log(`\nGeometric mean ${geometricMean(ratios).toFixed(3)}, worst ${Math.max(...ratios).toFixed(3)}.`);
