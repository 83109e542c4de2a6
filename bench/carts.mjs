// Builds the given carts with smidge and with shrinko8, and compares their tokens, bytes and times.
//
//   node bench/carts.mjs [--smidge BINARY] CART...
import { spawnSync } from "node:child_process";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { geometricMean, machine, printHead, printRow, root, scratchFile, scratchFolder, smidgeBinary } from "./tools.mjs";

const { values, positionals: carts } = parseArgs({ options: { smidge: { type: "string" } }, allowPositionals: true });
const smidge = smidgeBinary(values.smidge);

/**
 * @param {string} program
 * @param {string[]} args
 */
function timed(program, ...args) {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(program, args, { encoding: "utf8" });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return { stdout, time: (performance.now() - start) / 1000 };
}

/**
 * @param {string} cart
 * @param {string} effort
 * @param {string} [settings]
 */
function ours(cart, effort, settings = "") {
  const folder = scratchFolder("cart");
  scratchFile("cart/smidge.toml", `entry = ${JSON.stringify(resolve(cart))}\n${settings}`);
  const { stdout, time } = timed(smidge, "build", folder, "--json", "--effort", effort);
  return { ...JSON.parse(stdout), time };
}

/**
 * @param {string} cart
 * @param {string} focus
 */
function theirs(cart, focus) {
  const output = join(scratchFolder("shrinko8"), "cart.png");
  const { stdout, time } = timed(join(root, ".venv/bin/shrinko8"), cart, output, "--minify", `--focus-${focus}`, "--count");
  const figure = (/** @type {string} */ name) => Number(stdout.match(new RegExp(`^${name}: (\\d+)`, "m"))?.[1]);
  return { tokens: figure("tokens"), bytes: figure("compressed"), time };
}

console.log(`On ${machine}. Bytes are made to bind by a budget of 1.`);
printHead("cart", "tokens", "shrinko8", "smidge", "bytes: shrinko8", "smidge", "time, s: shrinko8", "smidge", "for bytes", "fast");
const ratios = carts.map((cart) => {
  const [fewestTokens, fewestBytes] = [theirs(cart, "tokens"), theirs(cart, "compressed")];
  const [usual, tight, fast] = [ours(cart, "default"), ours(cart, "default", "budget = 1"), ours(cart, "fast")];
  const times = [fewestTokens, usual, tight, fast].map(({ time }) => time.toFixed(1));
  const sizes = [usual.sourceTokens, fewestTokens.tokens, usual.tokens, fewestBytes.bytes, tight.bytes];
  printRow(`${basename(dirname(resolve(cart)))}/${basename(cart)}`, ...sizes, ...times);
  return { tokens: usual.tokens / fewestTokens.tokens, bytes: tight.bytes / fewestBytes.bytes };
});
const [tokens, bytes] = [ratios.map((it) => it.tokens), ratios.map((it) => it.bytes)].map((it) => geometricMean(it).toFixed(3));
console.log(`\nAgainst shrinko8: tokens ${tokens}, bytes ${bytes}.`);
