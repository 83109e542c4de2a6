// The speed of the packer's estimate, and how often it ranks two variants of a text as the exact cost does.
//
//   node bench/estimate.mjs
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { corpus } from "./corpus.mjs";
import { root, scratch } from "./tools.mjs";

const inputs = corpus().filter(({ text }) => text.length >= 20_000);
for (const { name, text } of inputs) writeFileSync(scratch(`${name}.js`), text);
const files = inputs.map(({ name }) => scratch(`${name}.js`));
execFileSync("cargo", ["run", "--release", "--locked", "-p", "smidge-pack", "--example", "estimate", ...files], {
  cwd: root,
  stdio: "inherit",
});
