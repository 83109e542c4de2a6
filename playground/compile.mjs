// Compiles the `smidge` command to WebAssembly.
import { join } from "node:path";

import { cargoFor, python, root, run, zigCompiler } from "../scripts/toolchain.mjs";

const target = "wasm32-wasip1";
/** With no threads, all code runs on this stack. Only the part that is used takes memory. */
const STACK_BYTES = 128 << 20;

/**
 * @param {"release" | "foreign"} profile
 * @returns {string} the module's path
 */
export function compile(profile) {
  // tokio refuses to compile some of the features that rolldown asks for, though none of them is used.
  const rustFlags = ["--cfg", "tokio_unstable", "-C", "target-feature=+simd128"];
  const linking = [`-zstack-size=${STACK_BYTES}`, "--compress-relocations"].map((flag) => `-Clink-arg=${flag}`);
  const environment = zigCompiler(target, "wasm32-wasi");
  cargoFor(["build", "--profile", profile], { target, rustFlags: [...rustFlags, ...linking], environment });
  return join(root, "target", target, profile, "smidge.wasm");
}

/**
 * Writes an xz file. Python has the encoder on every system, and Zig needs Python anyway.
 * @param {string} input
 * @param {string} output
 * @param {number} level from 0 to 9
 */
export function compress(input, output, level) {
  // WebAssembly's instructions are not aligned, so a byte's position says nothing of it: `pb` is 0.
  const filter = `dict(id=lzma.FILTER_LZMA2, preset=${level}, pb=0, lc=4, dict_size=16 << 20)`;
  const packed = `lzma.compress(open(sys.argv[1], "rb").read(), check=lzma.CHECK_CRC32, filters=[${filter}])`;
  run(python, ["-c", `import lzma, sys; open(sys.argv[2], "wb").write(${packed})`, input, output]);
}
