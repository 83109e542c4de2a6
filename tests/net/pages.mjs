// Builds the projects of tests/pages and the scripts of tests/traps, as they are and respelled, and compares what each
// logs in Chromium with what its own source logs there.
//
//   node tests/net/pages.mjs [NAME...] [--respellings N] [--sample N] [--seed TEXT] [--effort E] [--smidge PATH] [--jobs N]
//
// NAME picks the projects whose names hold it, such as `css-` or `traps/`. Each page is tried as it is and with ballast.
// Each project is also tried in N respellings, 20 by default, and a third of those have ballast; --sample takes only so
// many of all the respellings, and of the pages with ballast.
// E, `fast` by default, is for those without ballast. The files of failed cases are kept.
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";

import { inParallel, openBrowser } from "../support/browser.mjs";
import { build, debugBinary, root, writeFiles } from "./projects.mjs";
import { seeded } from "./random.mjs";
import { respell } from "./respell.mjs";

const option = (value) => ({ type: "string", default: value });
const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    respellings: option("20"),
    sample: option("Infinity"),
    seed: option("1"),
    effort: option("fast"),
    smidge: option(debugBinary),
    jobs: option("2"),
  },
});

/** A first try ends when the page seems idle. What differs is tried again with time to spare. */
const PATIENCE = 300;
const REROLLS = 4;

const read = (...path) => readFileSync(join(root, "tests", ...path), "utf8");

function pages() {
  const entries = readdirSync(join(root, "tests/pages"), { withFileTypes: true }).filter(({ name }) => !name.endsWith(".md"));
  return entries.map((entry) => {
    const { name } = entry;
    if (entry.isFile()) return { name: `pages/${name.replace(".html", "")}`, files: { "index.html": read("pages", name) } };
    const texts = readdirSync(join(root, "tests/pages", name), { recursive: true }).filter((file) => file.includes(".")).map((file) => [file, read("pages", name, file)]);
    const { "expected.txt": expected, ...files } = Object.fromEntries(texts);
    return { name: `pages/${name}`, files, expected };
  });
}

function traps() {
  return readdirSync(join(root, "tests/traps")).filter((name) => name.endsWith(".js")).map((name) => {
    const text = read("traps", name);
    const around = (mark) => [...text.matchAll(`// ${mark}: (.*)`)].map(([, code]) => `<script>${code}</script>`).join("");
    const page = `<meta charset=utf-8>${around("setup")}<script src=trap.js></script>${around("after")}`;
    return { name: `traps/${name.replace(".js", "")}`, files: { "index.html": page, "trap.js": text }, isTrap: true };
  });
}

const BALLAST = (() => {
  const random = seeded("ballast");
  return Array.from({ length: 3500 }, () => random.pick("moth lamp night wing dust glow flies to the old pale moon".split(" "))).join(" ");
})();

/** Adds enough text for packing to pay. In a script it leads to the layouts that pack one; in the markup, to `page`. */
function withBallast(files, place) {
  const page = files["index.html"];
  if (place === "markup") return { ...files, "index.html": page.replace(/<meta charset[^>]*>|$/, `$&<meta content="${BALLAST}">`) };
  const [statement, end] = [`\n;new Image().alt = "${BALLAST}";`, page.lastIndexOf("</script>")];
  const file = page.slice(0, end).match(/src=["']?([^\s"'>]+)[^<]*>$/)?.[1];
  return file in files ? { ...files, [file]: files[file] + statement } : { ...files, "index.html": page.slice(0, end) + statement + page.slice(end) };
}

function listCases(projects) {
  const placeFor = (name) => seeded(options.seed + name).pick(["script", "script", "markup"]);
  // tests/traps.rs tries the traps as they are.
  const whole = projects.filter((project) => !project.isTrap);
  const plain = whole.map((project) => ({ project, name: `${project.name}/plain` }));
  const packed = whole.map((project) => ({ project, name: `${project.name}/packed`, ballast: placeFor(project.name) }));
  const respelled = projects.flatMap((project) =>
    Array.from({ length: Number(options.respellings) }, (_, index) => {
      const name = `${project.name}/${index}`;
      return { project, name, isRespelled: true, ballast: index % 3 === 2 && placeFor(name) };
    }),
  );
  const sampleOf = (cases) => seeded(options.seed).shuffled(cases).slice(0, Number(options.sample));
  return [...plain, ...sampleOf(packed), ...sampleOf(respelled)];
}

const folder = mkdtempSync(join(tmpdir(), "smidge-pages-"));
const browser = await openBrowser(folder, { byStructure: true });
const visit = (cases, side, patience, mayReject = true) =>
  browser.visit(cases.map(({ name }) => `${name}/${side}/index.html`), { patience, mayReject });

function writeSource(it, roll) {
  const files = it.isRespelled ? respell(it.project.files, seeded(`${options.seed} ${it.name} ${roll}`)) : it.project.files;
  rmSync(join(folder, it.name), { recursive: true, force: true });
  writeFiles(join(folder, it.name, "source"), it.ballast ? withBallast(files, it.ballast) : files);
}

/** A respelling that logs something else has lost the point of its project, so another is drawn in its place. */
async function writeSources(project, cases) {
  cases.forEach((it) => writeSource(it, 0));
  if (project.expected) return;
  writeFiles(join(folder, project.name, "original/source"), project.files);
  const [original] = await visit([{ name: `${project.name}/original` }], "source", PATIENCE * !project.isTrap, false);
  if (!original.length && !project.isTrap) throw new Error(`${project.name} logs nothing`);
  for (let roll = 1, left = cases; left.length; roll++) {
    (await visit(left, "source")).forEach((log, index) => (left[index].wanted = log));
    left = left.filter((it) => it.isRespelled && roll <= REROLLS && !isDeepStrictEqual(it.wanted, original));
    left.forEach((it) => writeSource(it, roll));
  }
  for (const it of cases) it.isEarly = !isDeepStrictEqual(it.wanted, original);
}

/** expected.txt has what the console shows, where strings have no quotes. */
const isRight = ({ project, wanted, got }) =>
  project.expected ? got.join("\n").replaceAll('"', "") === project.expected.trim() : isDeepStrictEqual(got, wanted);

async function failuresOf(project, cases) {
  await writeSources(project, cases);
  await inParallel(cases, Number(options.jobs), async (it) => {
    const { page, error } = await build(resolve(options.smidge), join(folder, it.name), it.ballast ? "fast" : options.effort);
    // Markup is not packed if a script has to wait: for a linked sheet, or for the promises of an earlier script.
    const mayWait = page?.split("</script>").length > 2 || /<\/script>\s/.test(page) || page?.includes("rel=stylesheet");
    const mustPack = it.ballast && !(it.ballast === "markup" && mayWait);
    it.fault = error ?? (mustPack && page.includes("moth lamp") ? "was not packed" : undefined);
  });
  const built = cases.filter((it) => !it.fault);
  (await visit(built, "built")).forEach((log, index) => (built[index].got = log));
  for (const it of built.filter((it) => it.isEarly || !isRight(it))) {
    if (!project.expected) [it.wanted] = await visit([it], "source", PATIENCE);
    [it.got] = await visit([it], "built", PATIENCE);
    if (!isRight(it)) it.fault = `wanted ${project.expected?.trim() ?? it.wanted.join(" | ")}\n  got    ${it.got.join(" | ")}`;
  }
  for (const it of cases.filter((it) => !it.fault)) rmSync(join(folder, it.name), { recursive: true });
  return cases.filter((it) => it.fault);
}

if (!existsSync(options.smidge)) throw new Error(`${options.smidge} is missing; run cargo build`);
const projects = [...pages(), ...traps()].filter(({ name }) => !wanted.length || wanted.some((part) => name.includes(part)));
const cases = listCases(projects);
if (!cases.length) throw new Error("there is no such page or trap");
const failed = [];
for (const project of projects) {
  const own = cases.filter((it) => it.project === project);
  const failures = own.length ? await failuresOf(project, own) : [];
  if (!failures.length) continue;
  failed.push(...failures);
  console.log(`${project.name}: ${failures.length} of ${own.length} fail (${failures.map((it) => it.name.split("/").pop()).join(" ")})`);
  console.log(`  ${failures[0].fault.trim().slice(0, 600)}`);
}
await browser.close();
console.log(`${cases.length - failed.length} of ${cases.length} cases pass${failed.length ? `; the others are in ${folder}` : ""}`);
if (failed.length) process.exitCode = 1;
else rmSync(folder, { recursive: true });
