// Writes the tables in src/platform from TypeScript's declarations of the browser. Run it after `npm ci`.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CONTEXTS = [
  "AudioContext",
  "CanvasRenderingContext2D",
  "OfflineAudioContext",
  "OffscreenCanvasRenderingContext2D",
  "Path2D",
  "WebGL2RenderingContext",
  "WebGLRenderingContext",
];
const HEADER = "# Made by tools/webgl-tables.mjs.";

const packages = join(import.meta.dirname, "../../../node_modules/@typescript");
const folder = join(packages, readdirSync(packages).find((name) => name.startsWith("typescript-")) ?? "", "lib");
const declarations = readdirSync(folder)
  .filter((name) => /^lib\.(dom|es).*\.d\.ts$/.test(name))
  .map((name) => readFileSync(join(folder, name), "utf8").replaceAll("\r", ""))
  .join("\n");

/** Each interface's parents and the text of its members. @type {Map<string, { parents: string[], body: string }>} */
const interfaces = new Map();
for (const match of declarations.matchAll(/^(?:interface|declare var) (\w+)(.*)\{\n([^]*?)^\}/gm)) {
  const [, name = "", heading = "", body = ""] = match;
  const known = interfaces.get(name) ?? { parents: [], body: "" };
  const parents = heading.split(" extends ")[1]?.match(/\w+/g) ?? [];
  interfaces.set(name, { parents: [...known.parents, ...parents], body: known.body + body });
}

/** @param {string} name @returns {string} the members of an interface and of its ancestors */
function membersOf(name) {
  const { parents = [], body = "" } = interfaces.get(name) ?? {};
  return body + parents.filter((parent) => parent !== name).map(membersOf).join("");
}

/** @param {string} members @param {RegExp} pattern */
const names = (members, pattern) => new Set([...members.matchAll(pattern)].map(([, name]) => name ?? ""));

/** @param {string} name @param {string[]} rows */
const write = (name, rows) =>
  writeFileSync(join(import.meta.dirname, "../src/platform", name), [HEADER, ...rows.toSorted(), ""].join("\n"));

/** @param {string} name */
const constantsOf = (name) =>
  new Map([...membersOf(name).matchAll(/^ +readonly ([A-Z]\w*): (-?\w+);/gm)].map(([, key, value]) => [key, Number(value)]));
const firstVersion = constantsOf("WebGLRenderingContext");
const constants = [...constantsOf("WebGL2RenderingContext")].filter(([, value]) => !Number.isNaN(value));
write("webgl_constants.txt", constants.map(([name, value]) => `${name} ${firstVersion.has(name) ? 1 : 2} ${value}`));

/** @param {string} name @returns {string[]} */
const lineage = (name) => [name, ...(interfaces.get(name)?.parents ?? []).flatMap(lineage)];
const related = new Set(CONTEXTS.flatMap(lineage));
const strangers = [...interfaces.keys()].filter((name) => !related.has(name));
const ambiguous = names(strangers.map(membersOf).join(""), /^ +(?:readonly |get |set )?(\w+)\??[(<:]/gm);
/** @type {Map<string, string[]>} */
const owners = new Map();
for (const context of CONTEXTS) {
  for (const method of names(membersOf(context), /^ +(\w+)[(<]/gm)) {
    if (!ambiguous.has(method) && method !== "new") owners.set(method, [...(owners.get(method) ?? []), context]);
  }
}
write("context_methods.txt", [...owners].map(([method, contexts]) => `${method} ${contexts.join(" ")}`));

/** @param {string} name */
const allOf = (name) => names(membersOf(name), /^ +(?:readonly |get |set )?(\w+)\??[(<:]/gm);
const inWebgl = allOf("WebGLRenderingContext");
const objects = {
  "2d": allOf("CanvasRenderingContext2D").add("lang"),
  webgl: inWebgl,
  webgl2: [...allOf("WebGL2RenderingContext")].filter((name) => !inWebgl.has(name)),
  Math: allOf("Math").add("sumPrecise"),
  Object: Object.getOwnPropertyNames(Object.prototype),
};
const statics = new Set(["new", "prototype"]);
const rows = Object.entries(objects).flatMap(([object, all]) => {
  const members = [...all].filter((name) => !statics.has(name)).toSorted();
  return (members.join(" ").match(/\S.{0,100}\S*/g) ?? []).map((line) => `${object} ${line}`);
});
write("context_members.txt", rows);
