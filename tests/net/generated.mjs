// Builds generated pages, and compares each element's boxes, text and computed styles with those of the source, also
// after the page's script has changed it.
//
//   node tests/net/generated.mjs [--count N] [--first SEED] [--smidge PATH]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { inParallel, openBrowser } from "../support/browser.mjs";
import { PRESSES, generatePage } from "./generate.mjs";
import { build, debugBinary, writeFiles } from "./projects.mjs";
import { seeded } from "./random.mjs";
import { firstDifference, snapshots } from "./snapshot.mjs";

const option = (value) => ({ type: "string", default: value });
const { values: options } = parseArgs({ options: { count: option("20"), first: option("0"), smidge: option(debugBinary) } });

const folder = mkdtempSync(join(tmpdir(), "smidge-generated-"));
const browser = await openBrowser(folder, { byStructure: true });
const seeds = Array.from({ length: Number(options.count) }, (_, index) => String(Number(options.first) + index));
let failures = 0;
// The next page is built while this one is looked at.
let visits = Promise.resolve();
await inParallel(seeds, 2, async (seed) => {
  writeFiles(join(folder, seed, "source"), generatePage(seeded(seed)));
  const { error } = await build(resolve(options.smidge), join(folder, seed), "fast");
  const pages = [`${seed}/source/index.html`, `${seed}/built/index.html`];
  const fault = error ?? firstDifference(...(await (visits = visits.then(() => browser.visit(pages, { look: (page) => snapshots(page, PRESSES) })))));
  if (!fault) return rmSync(join(folder, seed), { recursive: true });
  failures++;
  console.log(`seed ${seed}: ${fault}`);
});
await browser.close();
console.log(`${seeds.length - failures} of ${seeds.length} pages pass${failures ? `; the others are in ${folder}` : ""}`);
if (failures) process.exitCode = 1;
else rmSync(folder, { recursive: true });
