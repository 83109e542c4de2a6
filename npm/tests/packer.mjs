import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { deflateRawSync } from "node:zlib";

import { Packer } from "../smidge/index.cjs";
import { ballast, project } from "./support.mjs";

const unused = ballast();
const script = (data, options) => new Packer([{ data: `${unused};${data}`, type: "js", action: "eval" }], options);
const text = ({ firstLine, secondLine }) => firstLine + secondLine;

const BUILD_SCRIPT = `
import { readFileSync, writeFileSync } from "node:fs";
import { Packer, ResourcePool, defaultSparseSelectors } from "roadroller";

const options = { maxMemoryMB: 100, resourcePool: new ResourcePool(), sparseSelectors: defaultSparseSelectors(12) };
const packer = new Packer([{ data: readFileSync("game.js", "utf8"), type: "js", action: "eval" }], options);
let calls = 0;
const result = await packer.optimize(1, (info) => void (calls += info.pass.length && info.currentSize > 0));
const packed = packer.makeDecoder();
const page = "<script>GAME</script>".replace("GAME", packed.firstLine + "\\n" + packed.secondLine);
writeFileSync("index.html", page);
const numbers = [calls, result.elapsedMsecs, +result.bestSize, packer.memoryUsageMB, packed.firstLineLengthInBytes];
console.log(JSON.stringify({ numbers, freeVars: packed.freeVars, estimate: packed.estimateLength() }));`;

test("a script for Roadroller runs with only the name changed, and its result is smaller", (t) => {
  const cwd = project(t, { "game.js": `${unused};\n// The answer.\nanswer = "é" + 6 * 7` });
  const [theirs, ours] = ["roadroller", "smidge"].map((name) => {
    writeFileSync(join(cwd, "build.mjs"), BUILD_SCRIPT.replace("roadroller", name));
    const { numbers, freeVars, estimate } = JSON.parse(execFileSync(process.execPath, ["build.mjs"], { cwd }));
    const page = readFileSync(join(cwd, "index.html"), "utf8");
    const [globals, size] = [{}, deflateRawSync(page, { level: 9 }).length];
    runInNewContext(page.slice("<script>".length, -"</script>".length), globals);
    assert.deepEqual([Object.keys(globals).toSorted(), globals.answer, freeVars], [["answer", "unused"], "é42", []]);
    assert.ok(numbers.every((number) => number > 0), `${name}: ${numbers}`);
    // Both estimate for a deflater that gives the payload a block of its own, which zlib does not.
    assert.ok(estimate <= size && estimate > 0.9 * size, `${name}: ${estimate} for ${size}`);
    return size;
  });
  assert.ok(ours < theirs, `${ours} against ${theirs}`);
});

test("the action return makes an expression of the text", () => {
  const packed = new Packer([{ data: unused, type: "text", action: "return" }]).makeDecoder();
  assert.notEqual(packed.secondLine, "");
  assert.equal(runInNewContext(`"" + ${text(packed)}`), unused);
});

test("require gives the same as import", () => {
  assert.equal(createRequire(import.meta.url)("../smidge").Packer, Packer);
});

test("a dirty decoder lists its globals, and spares those that the script reads", () => {
  const packed = script("answer = [k, C, e, t]", { allowFreeVars: true }).makeDecoder();
  const globals = { k: 1, C: 2, e: 3, t: 4 };
  runInNewContext(text(packed), globals);
  assert.equal(`${globals.answer}`, "1,2,3,4");
  assert.ok(packed.freeVars.length > 5);
  assert.deepEqual(new Set(Object.keys(globals)), new Set([...packed.freeVars, ..."kCet", "answer", "unused"]));
});

test("the output holds nothing that pasting it into a page could spoil", () => {
  const data = "globalThis.answer = '$& </script> é \ud800'";
  for (const packer of [new Packer([{ data, type: "js", action: "eval" }]), script(data)]) {
    const output = text(packer.makeDecoder());
    assert.doesNotMatch(output, /[$\n\u0080-\uffff]|<\/script|<!--/i);
    assert.equal(runInNewContext(`"use strict";${output};answer`), "$& </script> é \ud800");
  }
});

test("text is written exactly", () => {
  const data = `<p>  é 🦋 \r\n</p><script>${unused}</script>`;
  let written;
  runInNewContext(text(new Packer([{ data, type: "text", action: "write" }]).makeDecoder()), { document: { write: (it) => (written = it) } });
  assert.equal(written, data);
});

test("returning false ends a search, and keeps a working result", async () => {
  const packer = script("answer = 42");
  const ratios = [];
  await assert.rejects(packer.optimize(2, async ({ passRatio }) => ratios.push(passRatio) < 3), /^Error: search aborted$/);
  assert.equal(ratios.length, 3);
  assert.equal(runInNewContext(`${text(packer.makeDecoder())};answer`), 42);
});

test("bad input names its cause", async () => {
  assert.throws(() => new Packer([]), /exactly one input/);
  assert.throws(() => new Packer([{ data: "", type: "glsl", action: "eval" }]), /not glsl/);
  assert.throws(() => new Packer([{ data: Buffer.of(1), type: "js", action: "eval" }]), /must be a string/);
  const broken = new Packer([{ data: "a = 'b", type: "js", action: "eval" }]);
  assert.throws(() => broken.makeDecoder(), /syntax error/);
  await assert.rejects(broken.optimize(), /syntax error/);
});
