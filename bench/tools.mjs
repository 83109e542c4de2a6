// What the benchmarks share: running programs, the peers' zips, and tables.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");
export const machine = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
/** With a path after it, runs that file in the global scope as a page would. Inside a module a decoder is slower. */
export const nodeAsPage = [process.execPath, "--eval", "vm.runInThisContext(fs.readFileSync(process.argv[1], 'utf8'))"];

/**
 * A path in a folder that git ignores.
 * @param {string} name
 */
export function scratch(name) {
  mkdirSync(join(import.meta.dirname, ".work"), { recursive: true });
  return join(import.meta.dirname, ".work", name);
}

/**
 * The given binary, or else a fresh release build.
 * @param {string | undefined} given
 */
export function smidgeBinary(given) {
  if (!given) execFileSync("cargo", ["build", "--release", "--locked"], { cwd: root, stdio: "inherit" });
  return given ?? join(root, "target/release/smidge");
}

/**
 * Runs a program to its end, and gives its wall time.
 * @param {string} program
 * @param {string[]} args
 */
export function seconds(program, args) {
  const start = performance.now();
  try {
    execFileSync(program, args, { stdio: "pipe" });
  } catch (error) {
    // smidge writes its output and exits with 1 when that is over the budget.
    if (!String(Object(error).stdout).includes('"budget"')) throw error;
  }
  return (performance.now() - start) / 1000;
}

/**
 * The size of a zip that holds `page` as its index.html, through `advzip -4`.
 * @param {string} page
 */
export function advzipSize(page) {
  const [file, zip] = [scratch("index.html"), scratch("peer.zip")];
  writeFileSync(file, page);
  rmSync(zip, { force: true });
  execFileSync("advzip", ["--add", "-4", "--quiet", zip, file]);
  return statSync(zip).size;
}

/**
 * Packs a file with Roadroller in its dirty mode.
 * @param {string} input
 * @param {string} level
 */
export function roadroller(input, level) {
  const [cli, output] = [join(import.meta.dirname, "node_modules/roadroller/cli.mjs"), scratch("roadroller.js")];
  const time = seconds(process.execPath, [cli, "-q", `-O${level}`, "-D", input, "-o", output]);
  return { script: readFileSync(output, "utf8"), time };
}

/** @param {number[]} values */
export const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** @param {(string | number)[]} cells */
export const printRow = (...cells) =>
  console.log(`| ${cells.map((cell) => cell.toLocaleString("en-US")).join(" | ")} |`);

/** @param {string[]} titles */
export const printHead = (...titles) => console.log(`\n| ${titles.join(" | ")} |\n|---|${"--:|".repeat(titles.length - 1)}`);
