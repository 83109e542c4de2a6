// Compiled, never run: the package as TypeScript projects write it, those for Roadroller included.
import { defineConfig } from "vite";

import { build, InputAction, InputType, minify, pack, Packer } from "../smidge/index.cjs";
import type { Input, PackerOptions } from "../smidge/index.cjs";
import smidge from "../smidge/vite.cjs";

const inputs: Input[] = [
  { data: "", type: "js" as InputType, action: "eval" as InputAction },
  { data: "", type: InputType.Text, action: InputAction.Write },
];
const options: PackerOptions = { maxMemoryMB: 150, sparseSelectors: [0, 1], recipLearningRate: 500, allowFreeVars: true };
const packer = new Packer(inputs, options);
await packer.optimize(2, (info) => console.log(info.pass, info.bestSize.toFixed()));
await packer.optimize(async () => false);
console.log(packer.makeDecoder().firstLine.length, packer.memoryUsageMB.toFixed());

console.log((await build(".", { effort: "max", onProgress: (fraction) => fraction.toFixed() })).overBudget);
console.log((await minify("a.js")).code.length);
// @ts-expect-error: pack needs an output
await pack("a.js", {});

export default defineConfig({ plugins: [smidge({ effort: "fast" })] });
