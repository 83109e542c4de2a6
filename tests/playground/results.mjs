// node results.mjs SITE SMIDGE: in each browser, the playground gives the command's files, or its message.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Packer } from "roadroller";

import { browsers, byCommand, inBrowser } from "./compare.mjs";

const [site, smidge] = process.argv.slice(2);
const root = join(import.meta.dirname, "../..");

/** @type {(folder: string, name: string, data: string | Uint8Array) => string} */
function holding(folder, name, data) {
  mkdirSync(folder);
  writeFileSync(join(folder, name), data);
  return folder;
}

/** @type {(path: string, place: string) => string} */
function copied(path, place) {
  cpSync(join(root, path), place, { recursive: true, filter: (file) => basename(file) !== "dist" });
  return place.split("/")[0];
}

/** @type {(folder: string, data: string) => string} */
function roadrollerZip(folder, data) {
  const { firstLine, secondLine } = new Packer([{ data, type: "js", action: "eval" }], { maxMemoryMB: 10 }).makeDecoder();
  writeFileSync("rolled.js", firstLine + secondLine);
  execFileSync(smidge, ["pack", "rolled.js", "--packer", "none", "-o", "rolled.zip"]);
  return holding(folder, "old.zip", readFileSync("rolled.zip"));
}

const SCRIPT = `
  const stars = Array.from({ length: 50 }, (_, index) => ({ across: index * 7 % 300, down: index * 13 % 150 }));
  const context = document.body.appendChild(document.createElement("canvas")).getContext("2d");
  onclick = () => { for (const star of stars) context.fillRect(star.across++, star.down, 2, 2 ** 2); };`;
const CART = "pico-8 cartridge // http://www.pico-8.com\nversion 42\n__lua__\nlocal radius=3*4\nfunction _draw() cls() circ(64,64,radius) end\n";
const fast = { effort: "fast" };

/** @type {(import("./compare.mjs").Case & { exit: number })[]} */
const cases = [
  { path: holding("script", "main.js", SCRIPT), way: "paste", command: "build main.js", exit: 0 },
  { path: "script", way: "paste", command: "build main.js --target js1k --effort fast", target: "js1k", ...fast, exit: 0 },
  { path: copied("crates/smidge-glsl/tests/shaders/raymarch.frag", "shader/shader.glsl"), way: "paste", command: "minify shader.glsl -o dist/shader.glsl", exit: 0 },
  { path: holding("cart", "cart.p8", CART), way: "paste", command: "build cart.p8", exit: 0 },
  { path: copied("examples/repair", "repair"), way: "folder", command: "build --effort fast", ...fast, exit: 0 },
  { path: copied("examples/starter", "starter"), way: "folder", command: "build --effort fast", ...fast, exit: 0 },
  { path: roadrollerZip("zip", SCRIPT), way: "drop", command: "build old.zip --effort fast", ...fast, exit: 0 },
  { path: holding("damaged", "old.zip", "PK"), way: "drop", command: "build old.zip", exit: 2 },
  { path: holding("syntax", "main.js", "let a = 1;\nlet <img src=x> = ;"), way: "paste", command: "build main.js", exit: 2 },
  { path: holding("import", "naïve游戏.ts", 'import "./gone.ts";'), way: "drop", command: "build naïve游戏.ts", exit: 2 },
  { path: holding("lua", "broken.p8", CART.replace("end", "")), way: "drop", command: "build broken.p8", exit: 2 },
  { path: holding("deep", "main.js", `alert(${"[".repeat(2000)}${"]".repeat(2000)})`), way: "paste", command: "build main.js", exit: 2 },
];

const expected = cases.map((given) => byCommand(smidge, given));
for (const browser of Object.keys(browsers)) {
  for (const [index, shown] of (await inBrowser(browser, site, cases)).entries()) {
    const [{ path, command, exit }, { status, stderr, files }] = [cases[index], expected[index]];
    const where = `${path} in ${browser}`;
    assert.equal(status, exit, `${path}: ${stderr}`);
    assert.equal(shown.messages, stderr, `${where}:\n${shown.messages}\nis not\n${stderr}`);
    assert.deepEqual(shown.downloads, files, `${where} differs: ${shown.status}`);
    assert.equal(shown.command.replaceAll('"', ""), `smidge ${command}`, where);
    assert.equal(Object.keys(files).length > 0, exit === 0, where);
    assert.equal(/\d fewer than your zip/.test(shown.status), path === "zip", where);
    assert.equal(shown.hasReport, exit === 0 && command.startsWith("build"), where);
  }
}
