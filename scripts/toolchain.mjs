// Sets cargo up to compile for another platform. What is missing is installed under `target/toolchains`, once.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** @typedef {Record<string, string>} Environment */

export const root = join(import.meta.dirname, "..");
export const python = process.platform === "win32" ? "python" : "python3";
const ZIG_VERSION = "0.16.0";

/** @type {(program: string, args: string[], environment?: Environment) => void} */
export const run = (program, args, environment = {}) =>
  void execFileSync(program, args, { cwd: root, env: { ...process.env, ...environment }, stdio: ["ignore", 2, 2] });

/** @type {(...args: string[]) => string} */
const askRustc = (...args) => execFileSync("rustc", args, { cwd: root, encoding: "utf8" }).trim();

/**
 * The folder of that name, which `install` fills unless an earlier run has finished doing so.
 * @param {string} name
 * @param {(folder: string) => void} install
 */
function installed(name, install) {
  const folder = join(root, "target/toolchains", name);
  if (!existsSync(join(folder, "finished"))) {
    rmSync(folder, { recursive: true, force: true });
    install(folder);
    writeFileSync(join(folder, "finished"), "");
  }
  return folder;
}

/** Zig is one download that has a C compiler, and the C headers of every platform. */
function zig() {
  const pip = ["-m", "pip", "install", "--quiet", `ziglang==${ZIG_VERSION}`, "--target"];
  return join(installed(`zig-${ZIG_VERSION}`, (folder) => run(python, [...pip, folder])), "ziglang/zig");
}

/**
 * Has the `cc` crate compile with Zig.
 * @param {string} target
 * @param {string} zigTarget Zig's name for it
 * @returns {Environment}
 */
export function zigCompiler(target, zigTarget) {
  const suffix = target.replaceAll("-", "_");
  return {
    [`CC_${suffix}`]: `${zig()} cc`,
    [`AR_${suffix}`]: `${zig()} ar`,
    [`CFLAGS_${suffix}`]: `-target ${zigTarget} -O2 -g0 -fno-sanitize=undefined`,
    // The defaults name the target as Rust does, which Zig refuses.
    CRATE_CC_NO_DEFAULTS: "1",
  };
}

/**
 * Zig compiles WASI's C library when it first links a program, and then shows where it is.
 * @param {string} folder
 */
function addWasiLibc(folder) {
  mkdirSync(folder);
  const link = ["cc", "-target", "wasm32-wasi", "-O2", "-v", "-x", "c", "-", "-o", join(folder, "empty.wasm")];
  const { stderr } = spawnSync(zig(), link, { input: "int main() {}", encoding: "utf8" });
  const linked = stderr.match(/^wasm-ld .*/m)?.[0].split(" ") ?? [];
  const start = linked.find((file) => basename(file) === "crt1-command.o");
  if (!start) throw new Error(`Zig did not link a program for WASI:\n${stderr}`);
  copyFileSync(start, join(folder, basename(start)));
  run(zig(), ["ar", "qcL", join(folder, "libc.a"), ...linked.filter((file) => file.endsWith(".a"))]);
}

/**
 * MinGW's programs start and end with two objects, which cargo does not make.
 * @param {string} target
 * @param {string} library the standard library's source
 * @param {string} folder
 */
function addStartupObjects(target, library, folder) {
  for (const name of ["rsbegin", "rsend"]) {
    const files = [join(library, `rtstartup/${name}.rs`), "-o", join(folder, `${name}.o`)];
    run("rustc", ["--target", target, "--emit=obj", "--cap-lints", "allow", ...files], { RUSTC_BOOTSTRAP: "1" });
  }
}

/**
 * Compiles the standard library from conda-forge's copy of the source, into the layout that rustup would have installed.
 * @param {string} target
 * @param {string} version
 * @param {string} sysroot
 */
function buildSysroot(target, version, sysroot) {
  const create = ["create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge", `rust-src=${version}`];
  const source = installed(`rust-src-${version}`, (folder) => run("micromamba", [...create, "--prefix", folder]));
  const library = join(source, "lib/rustlib/src/rust/library");
  const [scratch, libraries] = [join(sysroot, "build"), join(sysroot, "lib/rustlib", target, "lib")];
  const unstable = { RUSTC_BOOTSTRAP: "1", RUSTFLAGS: "-Z force-unstable-if-unmarked -C panic=abort --cap-lints warn" };
  const manifest = ["--manifest-path", join(library, "Cargo.toml"), "--package", "std", "--crate-type", "rlib"];
  run("cargo", ["rustc", "--quiet", "--release", ...manifest, "--target", target, "--target-dir", scratch], unstable);

  mkdirSync(libraries, { recursive: true });
  const built = join(scratch, target, "release/deps");
  for (const name of readdirSync(built).filter((name) => name.endsWith(".rlib"))) {
    copyFileSync(join(built, name), join(libraries, name));
  }
  rmSync(scratch, { recursive: true });
  if (target.endsWith("wasip1")) addWasiLibc(join(libraries, "self-contained"));
  if (target.endsWith("windows-gnu")) addStartupObjects(target, library, libraries);
}

/**
 * The flags with which rustc finds a target's standard library. A missing one is compiled here if there is micromamba,
 * which leaves the toolchain as it is, and otherwise added by rustup.
 * @param {string} target
 */
function standardLibrary(target) {
  if (existsSync(askRustc("--print", "target-libdir", "--target", target))) return [];
  if (spawnSync("micromamba", ["--version"]).error) {
    run("rustup", ["target", "add", target]);
    return [];
  }
  const version = askRustc("--version").split(" ")[1];
  return ["--sysroot", installed(`std-${version}-${target}`, (folder) => buildSysroot(target, version, folder))];
}

/**
 * Runs a cargo command on the `smidge` package, for `target`.
 * @param {string[]} command
 * @param {{ target: string, rustFlags?: string[], environment?: Environment }} platform
 */
export function cargoFor(command, { target, rustFlags = [], environment = {} }) {
  const flags = [...standardLibrary(target), ...rustFlags].join("\x1f");
  const place = ["--target", target, "--target-dir", join(root, "target")];
  run("cargo", [...command, "--locked", ...place], { ...environment, CARGO_ENCODED_RUSTFLAGS: flags });
}
