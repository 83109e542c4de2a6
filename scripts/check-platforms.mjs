// Compiles smidge for other systems, runs it here under emulators, and compares what it builds with this system's bytes.
//
//   node scripts/check-platforms.mjs [arm64] [windows] [macos] [--binary FILE] [--effort EFFORT]
//
// By default it tries all three. macOS cannot be run, so it is only type-checked. --binary is the smidge to compare
// with, by default a debug build. The script is for Linux on x64, and names the Debian packages that it lacks.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { cargoFor, root, run, zigCompiler } from "./toolchain.mjs";

/** @typedef {{ command: string[], environment?: Record<string, string> }} Smidge */

/** Each example with the output that is compared. */
const EXAMPLES = { starter: "game.zip", epicycles: "entry.js", repair: "repair.p8.png" };
const PROFILE = "foreign";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { binary: { type: "string" }, effort: { type: "string", default: "default" } },
});

/** @param {Record<string, string>} packages by a program in each */
function needs(packages) {
  const missing = Object.entries(packages).filter(([program]) => spawnSync(program, ["--version"]).error);
  if (missing.length === 0) return;
  console.error(`This needs these Debian packages: ${missing.map(([, name]) => name).join(" ")}`);
  process.exit(2);
}

/** @type {(target: string, linker: string) => string} */
function compile(target, linker) {
  cargoFor(["build", "--profile", PROFILE], { target, rustFlags: ["-C", `linker=${linker}`] });
  return join(root, "target", target, PROFILE, target.includes("windows") ? "smidge.exe" : "smidge");
}

/** @type {Record<string, () => Smidge | void>} */
const platforms = {
  arm64() {
    needs({ "aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu libc6-dev-arm64-cross", "qemu-aarch64": "qemu-user" });
    const program = compile("aarch64-unknown-linux-gnu", "aarch64-linux-gnu-gcc");
    return { command: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program] };
  },
  windows() {
    const compiler = "x86_64-w64-mingw32-gcc";
    needs({ [compiler]: "gcc-mingw-w64-x86-64-win32", wine: "wine wine64" });
    const program = compile("x86_64-pc-windows-gnu", compiler);
    const library = join(dirname(program), "bcryptprimitives.dll");
    run(compiler, ["-shared", join(import.meta.dirname, "process-prng.c"), "-o", library]);
    const environment = { WINEPREFIX: join(root, "target/toolchains/wine"), WINEDEBUG: "-all" };
    return { command: ["wine", program], environment };
  },
  macos() {
    const target = "aarch64-apple-darwin";
    cargoFor(["check", "--profile", PROFILE], { target, environment: zigCompiler(target, "aarch64-macos") });
    console.log("macos: type-checks");
  },
};

/**
 * Builds a fresh copy of each example.
 * @param {Smidge} smidge
 */
function buildExamples({ command: [program, ...leading], environment }) {
  return Object.entries(EXAMPLES).map(([example, output]) => {
    const cwd = mkdtempSync(join(tmpdir(), "smidge-platforms-"));
    try {
      cpSync(join(root, "examples", example), cwd, { recursive: true, filter: (path) => basename(path) !== "dist" });
      const env = { ...process.env, ...environment };
      const ran = spawnSync(program, [...leading, "build", "--effort", values.effort], { cwd, env, encoding: "utf8" });
      if (ran.status !== 0) throw new Error(`${program} did not build ${example}: ${ran.error ?? ran.stderr}`);
      return { example, bytes: readFileSync(join(cwd, "dist", output)) };
    } finally {
      rmSync(cwd, { recursive: true });
    }
  });
}

const unknown = positionals.find((name) => !Object.hasOwn(platforms, name));
if (unknown) {
  console.error(`${unknown} is none of ${Object.keys(platforms).join(", ")}`);
  process.exit(2);
}
if (!values.binary) run("cargo", ["build", "--workspace", "--locked", "--target-dir", "target"]);
const expected = buildExamples({ command: [resolve(values.binary ?? join(root, "target/debug/smidge"))] });

for (const name of positionals.length > 0 ? positionals : Object.keys(platforms)) {
  const smidge = platforms[name]();
  for (const [index, { example, bytes }] of (smidge ? buildExamples(smidge) : []).entries()) {
    const own = expected[index].bytes;
    console.log(`${name}: ${example} is ${bytes.length} bytes, ${bytes.equals(own) ? "the same" : `NOT the ${own.length}`} as here`);
    if (!bytes.equals(own)) process.exitCode = 1;
  }
}
