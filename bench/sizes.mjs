// Builds the examples and the whole programs at fast effort, and fails unless sizes.md holds their sizes.
//
//   node bench/sizes.mjs [path/to/smidge] [--write] [--only NAME,NAME]
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

import { layOut } from "./programs.mjs";
import { geometricMean, root } from "./tools.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { write: { type: "boolean" }, only: { type: "string" } } });
const smidge = positionals[0] ?? join(root, "target/debug/smidge");
const table = join(import.meta.dirname, "sizes.md");
const work = mkdtempSync(join(tmpdir(), "smidge-sizes-"));

const examples = readdirSync(join(root, "examples")).map((name) => {
  const folder = join(work, name);
  cpSync(join(root, "examples", name), folder, { recursive: true, filter: (path) => basename(path) !== "dist" });
  return { name, folder };
});
const programs = layOut(work);
for (const { folder, uncounted } of programs) appendFileSync(join(folder, "smidge.toml"), `exclude = ${JSON.stringify(uncounted)}\n`);

/**
 * @param {string} folder
 * @returns {number}
 */
function bytesOf(folder) {
  const { stdout, stderr, status, error } = spawnSync(smidge, ["build", folder, "--effort", "fast", "--json"], { encoding: "utf8" });
  // 1 says that the output is over its budget.
  if (status !== 0 && status !== 1) throw error ?? new Error(stderr);
  return JSON.parse(stdout).bytes;
}

const committed = readFileSync(table, "utf8");
/** @param {string} name */
const before = (name) => Number(committed.match(`\\| ${name} \\| ([\\d.]+)`)?.[1]);
const only = values.only?.split(",");
/** @type {[string, number][]} */
const rows = [...examples, ...programs].map(({ name, folder }) => [name, only && !only.includes(name) ? before(name) : bytesOf(folder)]);
rows.push(["geometric mean", Number(geometricMean(rows.map(([, bytes]) => bytes)).toFixed(1))]);
rmSync(work, { recursive: true });

const changed = rows.filter(([name, bytes]) => bytes !== before(name));
for (const [name, bytes] of changed) console.log(`${name}: ${before(name)} -> ${bytes} (${((bytes / before(name) - 1) * 100).toFixed(2)}%)`);
if (values.write) {
  const [head] = committed.split("|---|--:|\n");
  writeFileSync(table, `${head}|---|--:|\n${rows.map(([name, bytes]) => `| ${name} | ${bytes} |\n`).join("")}`);
} else if (changed.length) {
  console.log("bench/sizes.md is stale; `node bench/sizes.mjs --write` rewrites it");
  process.exitCode = 1;
}
