// Default builds by this smidge against those of an earlier one: the zip, the build's time, and how long the game takes to
// start in Chromium. It builds the whole programs, and any further projects that it is given. Needs unzip.
//
//   node bench/earlier.mjs EARLIER_BINARY BINARY [PROJECT...]
import { execFileSync } from "node:child_process";
import { appendFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../tests/support/launch.mjs";
import { layOut } from "./programs.mjs";
import { geometricMean, machine, printHead, printRow, scratch, scratchFolder, seconds } from "./tools.mjs";

const STARTS = 3;
const paths = process.argv.slice(2).map((path) => resolve(path));
const [binaries, projects] = [paths.slice(0, 2), paths.slice(2)];
const programs = layOut(scratch("programs"));
for (const { folder, uncounted } of programs) appendFileSync(join(folder, "smidge.toml"), `exclude = ${JSON.stringify(uncounted)}\n`);

/**
 * Milliseconds until the page's scripts have run, the best of a few. The browser is closed after it, since a game takes a core.
 * @param {string} page
 */
async function start(page) {
  const browser = await launchChromium("--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND");
  const times = [];
  for (let run = 0; run < STARTS; run++) {
    const tab = await browser.newPage({ viewport: { width: 320, height: 240 } });
    await tab.addInitScript(`addEventListener("DOMContentLoaded", () => console.log("started", performance.now()), true)`);
    const started = tab.waitForEvent("console", (message) => message.text().startsWith("started "));
    await tab.goto(pathToFileURL(page).href, { waitUntil: "commit" });
    times.push(Number((await started).text().split(" ")[1]));
    await tab.close();
  }
  await browser.close();
  return Math.min(...times);
}

/**
 * The zip's bytes, the build's seconds and the start's milliseconds.
 * @param {string} binary
 * @param {string} project
 */
async function measure(binary, project) {
  const folder = scratchFolder("earlier");
  const zip = join(folder, "game.zip");
  const time = seconds(binary, ["build", project, "-o", zip, "--json"]);
  execFileSync("unzip", ["-q", zip], { cwd: folder });
  return [statSync(zip).size, Number(time.toFixed(1)), Math.round(await start(join(folder, "index.html")))];
}

console.log(machine);
printHead("program", ...["bytes", "build, s", "start, ms"].flatMap((title) => [`${title}: earlier`, "now", "ratio"]));
/** @type {number[][]} */
const ratios = [[], [], []];
for (const project of [...programs.map(({ folder }) => folder), ...projects]) {
  const [earlier, now] = [await measure(binaries[0] ?? "", project), await measure(binaries[1] ?? "", project)];
  const cells = ratios.flatMap((column, index) => {
    const [old = 0, own = 0] = [earlier[index], now[index]];
    column.push(own / old);
    return [old, own, (own / old).toFixed(index ? 2 : 3)];
  });
  printRow(basename(project), ...cells);
}
printRow("geometric mean", ...ratios.flatMap((column, index) => ["", "", geometricMean(column).toFixed(index ? 2 : 3)]));
