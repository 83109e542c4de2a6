// Installs smidge in each way, in an empty folder outside the checkout, and has it make a zip that passes `check`.
//
//   node scripts/check-installs.mjs [npm] [git] [crates] [--binary FILE] [--profile NAME]
//
// By default it tries all three, each with a release build. --binary is what goes in the npm tarballs, and --profile
// is for `cargo install`, which also heeds CARGO_TARGET_DIR. `git` installs the last commit, not the working tree.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

/** @typedef {(line: string) => void} Smidge runs a command line, in the folder of the install */

const root = join(import.meta.dirname, "..");
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { binary: { type: "string" }, profile: { type: "string", default: "release" } },
});

/** @type {(cwd: string, program: string, ...args: string[]) => void} */
const run = (cwd, program, ...args) => void execFileSync(program, args, { cwd, stdio: "inherit" });

/**
 * The environment of someone who has no Rust.
 * @param {string} folder for links to the tools that share a folder with cargo
 */
function withoutRust(folder) {
  /** @type {(place: string, name: string) => boolean} */
  const holds = (place, name) => ["", ".exe", ".cmd"].some((end) => existsSync(join(place, name + end)));
  const places = String(process.env.PATH).split(delimiter);
  const kept = places.filter((place) => !holds(place, "cargo") && !holds(place, "rustc"));
  mkdirSync(folder);
  for (const tool of ["node", "npm", "npx", "sh"]) {
    const place = places.find((it) => holds(it, tool));
    if (place && !kept.includes(place)) symlinkSync(join(place, tool), join(folder, tool));
  }
  const others = Object.entries(process.env).filter(([name]) => !/^(path|smidge_binary)$/i.test(name));
  return { ...Object.fromEntries(others), PATH: [folder, ...kept].join(delimiter) };
}

/**
 * @param {string} folder
 * @param {string[]} source
 * @returns {Smidge}
 */
function cargoInstall(folder, ...source) {
  run(folder, "cargo", "install", "--locked", "--profile", values.profile, "--root", folder, ...source);
  return (line) => run(folder, join(folder, "bin/smidge"), ...line.split(" "));
}

/** @type {Record<string, (folder: string) => Smidge>} */
const installs = {
  npm(folder) {
    run(root, process.execPath, "npm/pack.mjs", "--out", folder, ...(values.binary ? ["--binary", resolve(values.binary)] : []));
    const tarballs = readdirSync(folder).map((name) => `./${name}`);
    writeFileSync(join(folder, "package.json"), "{}");
    const env = withoutRust(join(folder, "tools"));
    /** @param {string} line */
    const shell = (line) => void execSync(line, { cwd: folder, env, stdio: "inherit" });
    shell(`npm install --offline --ignore-scripts --no-audit --no-fund ${tarballs.join(" ")}`);
    shell(`node --input-type=module -e "import 'smidge/vite'; import { build, Packer } from 'smidge'"`);
    // A browser's launcher may need the rest of PATH.
    const bin = join(folder, "node_modules/smidge/bin.cjs");
    return (line) => (line.startsWith("check") ? run(folder, process.execPath, bin, ...line.split(" ")) : shell(`npx --offline --no -- smidge ${line}`));
  },

  git: (folder) => cargoInstall(folder, "--git", pathToFileURL(root).href, "smidge"),

  crates(folder) {
    run(root, "cargo", "package", "--workspace", "--locked", "--allow-dirty", "--no-verify", "--target-dir", folder);
    const packaged = join(folder, "package");
    const crates = readdirSync(packaged).filter((name) => name.endsWith(".crate"));
    crates.forEach((name) => run(packaged, "tar", "-xzf", name));
    const folders = Object.fromEntries(crates.map((name) => [name.replace(/-\d.*/, ""), join(packaged, name.replace(/\.crate$/, ""))]));
    const { smidge, ...libraries } = folders;
    // These stand in for the registry. Every other dependency stays as the packaged lock file has it.
    const patches = Object.entries(libraries).flatMap(([name, path]) => ["--config", `patch.crates-io.${name}.path=${JSON.stringify(path)}`]);
    run(smidge, "cargo", "update", "--workspace", ...patches);
    return cargoInstall(folder, "--path", smidge, ...patches);
  },
};

for (const way of positionals.length > 0 ? positionals : Object.keys(installs)) {
  if (!Object.hasOwn(installs, way)) throw new Error(`unknown install ${way}; the ways are ${Object.keys(installs).join(", ")}`);
  const folder = mkdtempSync(join(tmpdir(), "smidge install é "));
  try {
    const smidge = installs[way](folder);
    smidge("new moth");
    smidge("build moth --effort fast");
    smidge("check moth/dist/game.zip --browser chromium --seconds 1 --steps 0 --timeout 300");
    console.log(`${way}: installed, and made a zip that works`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
