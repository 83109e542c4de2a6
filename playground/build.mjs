// Builds the playground into `playground/dist`, as static files.
//
//   node playground/build.mjs [--serve] [--quick] [--out FOLDER]
//
// --quick leaves most of the Rust unoptimised: it compiles sooner and gives the same results, but is large and slow.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, preview } from "vite";

import { compile, compress } from "./compile.mjs";

const { values } = parseArgs({
  options: {
    serve: { type: "boolean" },
    quick: { type: "boolean" },
    out: { type: "string", default: join(import.meta.dirname, "dist") },
  },
});
const outDir = resolve(values.out);

const module = compile(values.quick ? "foreign" : "release");
/** @type {import("vite").InlineConfig} */
const config = {
  configFile: false,
  root: join(import.meta.dirname, "page"),
  base: "./",
  logLevel: "warn",
  // A folder that the user names may hold other things.
  build: { outDir, emptyOutDir: outDir === join(import.meta.dirname, "dist"), modulePreload: false },
};
await build(config);
const download = join(outDir, "smidge.wasm.xz");
compress(module, download, values.quick ? 0 : 9);
console.log(`${outDir}: smidge is ${statSync(download).size.toLocaleString("en")} bytes to download`);

if (values.serve) console.log(`serving at ${(await preview(config)).resolvedUrls?.local[0]}`);
