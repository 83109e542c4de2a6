import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { build, minify, pack } from "../smidge/index.cjs";
import { ballast, project, root, smidge } from "./support.mjs";

const declared = readFileSync(join(root, "npm/smidge/index.d.cts"), "utf8");
const fieldsOf = (name) => [...declared.match(`interface ${name} [^]*?\n}`)[0].matchAll(/^ {2}(\w+)\??:/gm)].map((match) => match[1]);

test("build gives what the command prints, with warnings and the verdict", async (t) => {
  const cwd = project(t, { "-moth/index.html": "<img src=gone.png onload=alert(1)>", "-moth/smidge.toml": "budget = 20" });
  const result = await build("-moth", { cwd, effort: "fast", target: undefined });
  assert.equal(result.output, join(cwd, "-moth/dist/game.zip"));
  assert.equal(result.bytes, statSync(result.output).size);
  assert.deepEqual([result.budget, result.overBudget], [20, true]);
  assert.match(result.warnings.join(), /^-moth.index.html:1: cannot find gone.png$/);
});

test("the types list every field of a result, and every option and value of the commands", async (t) => {
  const cwd = project(t, { "a.js": "alert(1)", "a.p8": "pico-8 cartridge // http://www.pico-8.com\nversion 42\n__lua__\nx=1\n" });
  const results = [await build("a.js", { cwd }), await build("a.js", { cwd, output: "b.js" }), await build("a.p8", { cwd })];
  results.push(await pack("a.js", { cwd, output: "c.js", target: "js1k" }), await build("a.js", { cwd, target: "js1k" }));
  assert.deepEqual(new Set(results.flatMap(Object.keys)), new Set(fieldsOf("Result")));
  for (const [command, name] of [["build", "BuildOptions"], ["pack", "PackOptions"], ["minify", "MinifyOptions"]]) {
    const help = smidge(cwd, command, "-h");
    const options = [...help.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map((match) => match[1].replace(/-./g, (it) => it[1].toUpperCase()));
    assert.deepEqual(new Set(options), new Set([...fieldsOf(name), "help", ...(command === "minify" ? [] : ["json"])]));
    const values = [...help.matchAll(/possible values: (.*?)]/g)].flatMap((match) => match[1].split(", "));
    assert.deepEqual(values.filter((value) => !declared.includes(`"${value}"`)), []);
  }
});

test("errors reject, and name their cause", async (t) => {
  const cwd = project(t, { "a.js": "let a;\nlet = = 1" });
  await assert.rejects(build("a.js", { cwd }), /a\.js:2[^]*let = = 1/);
  await assert.rejects(minify("a.js", { cwd, efort: "max" }), /unknown option efort; the options are output, keepGlobals, effort/);
  await assert.rejects(pack("a.js", { cwd }), /needs the option output/);
  await assert.rejects(pack("a.js", { cwd, output: "b.js", effort: "some" }), /invalid value 'some'/);
});

test("pack reports progress, and an abort keeps the best so far", async (t) => {
  const cwd = project(t, { "a.js": `${ballast()};answer=42` });
  const [seen, stop] = [[], new AbortController()];
  const onProgress = (fraction) => seen.push(fraction) > 2 && stop.abort();
  const { output } = await pack("a.js", { cwd, output: "b.js", effort: "max", dirty: true, onProgress, signal: stop.signal });
  assert.ok(seen.length > 3 && seen.at(-2) < 0.5 && seen.at(-1) === 1, `${seen}`);
  assert.deepEqual(seen, [...new Set(seen)].toSorted((a, b) => a - b));
  assert.equal(runInNewContext(`${readFileSync(output, "utf8")};answer`), 42);
});

test("minify gives the code, whether or not it writes it", async (t) => {
  const cwd = project(t, { "a.ts": "var total: number = 6 * 7;" });
  const { code } = await minify("a.ts", { cwd, keepGlobals: true });
  assert.equal(runInNewContext(`${code};total`), 42);
  assert.ok(!existsSync(join(cwd, "b.js")));
  assert.equal((await minify("a.ts", { cwd, keepGlobals: true, output: "b.js" })).code, code);
  assert.equal(readFileSync(join(cwd, "b.js"), "utf8"), code);
});

test("the command passes on its streams and exit code, and says when its binary is missing", (t) => {
  const cwd = project(t, { "index.html": "moth", "smidge.toml": "budget = 20" });
  const command = (args, options) => spawnSync(process.execPath, [join(root, "npm/smidge/bin.cjs"), ...args], { cwd, encoding: "utf8", ...options });
  assert.equal(command(["build"]).status, 1);
  assert.equal(runInNewContext(command(["roadroller", "-"], { input: "6*7" }).stdout), 42);
  const { status, stderr } = command(["build"], { env: { ...process.env, SMIDGE_BINARY: "" } });
  assert.equal(status, 2);
  assert.match(stderr, /^error: smidge's binary is missing: it is in the package @smidge\/\w+-\w+\./);
});
