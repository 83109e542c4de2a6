// How the time and memory of a fast build grow when an input of each awkward shape is made ten times as large. Needs GNU time.
//
//   node bench/growth.mjs [path/to/smidge]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { layOut } from "./programs.mjs";
import { machine, printHead, printRow, scratch, scratchFile, scratchFolder, seconds, smidgeBinary, timeAndMemory } from "./tools.mjs";

const MOST_GROWTH = 12;
const smidge = smidgeBinary(process.argv[2]);

/**
 * @param {number} count
 * @param {(index: number) => string} item
 */
const each = (count, item) => Array.from({ length: count }, (_, index) => item(index + 1));

/** @type {{ name: string, sizes: number[], files: (count: number) => Record<string, string> }[]} */
const SHAPES = [
  {
    name: "dependent constants",
    sizes: [200, 2000],
    files: (count) => ({ "main.js": `const k0 = 1;\n${each(count, (n) => `const k${n} = k${n - 1} * 7 % 1001;`).join("\n")}\nalert(k${count});` }),
  },
  {
    name: "subclasses called through one array",
    sizes: [100, 1000],
    files: (count) => ({
      "main.js": [
        "class Thing { age = 0; update() { this.age++ } }",
        ...each(count, (n) => `class Thing${n} extends Thing { update() { super.update(); alert(this.age * ${n}) } }`),
        `const things = [${each(count, (n) => `new Thing${n}()`)}];`,
        "onclick = () => things.forEach((thing) => thing.update());",
      ].join("\n"),
    }),
  },
  {
    name: "a chain of calls",
    sizes: [200, 2000],
    files: (count) => ({
      "main.js": [
        "function step0(state) { alert(state.x) }",
        ...each(count, (n) => `function step${n}(state) { state.x += ${n}; step${n - 1}(state) }`),
        `onclick = (event) => step${count}({ x: event.x });`,
      ].join("\n"),
    }),
  },
  ...[[2, 20], [5, 50]].map((sizes) => ({
    name: "tables of a schema",
    sizes,
    files: (/** @type {number} */ count) => ({
      "main.js": `import { ${each(count, (n) => `table${n}`)} } from "./data.bits";\nonclick = (event) => alert([${each(count, (n) => `table${n}[event.x]`)}]);`,
      "data.bits": each(count, (n) => `data table${n}: list of 0..${n + 6} from "${n}.json"`).join("\n"),
      ...Object.fromEntries(each(count, String).map((n) => [`${n}.json`, `[${each(40, (at) => `${(at * at * 31) % (Number(n) + 7)}`)}]`])),
    }),
  })),
];

console.log(machine);
printHead("shape", "count", "seconds", "peak MB", "time grows", "memory grows");
for (const { name, sizes, files } of SHAPES) {
  const runs = sizes.map((count) => {
    const folder = scratchFolder("growth");
    for (const [path, text] of Object.entries(files(count))) writeFileSync(join(folder, path), text);
    return timeAndMemory(smidge, "build", folder, "--effort", "fast");
  });
  const [times, memories] = [runs.map(({ time }) => Number(time)), runs.map(({ megabytes }) => megabytes)];
  const growths = [times, memories].map(([small = 0, large = 0]) => large / small);
  printRow(name, ...[sizes, times, memories].map((pair) => pair.join(" and ")), ...growths.map((growth) => growth.toFixed(1)));
  if (growths.some((growth) => growth > MOST_GROWTH)) process.exitCode = 1;
}

const game = layOut(scratch("programs"))[0]?.folder ?? "";
printHead("command", "seconds");
printRow("`build --effort fast` of littlejs", seconds(smidge, ["build", game, "--effort", "fast", "--json"]).toFixed(2));
printRow("`report --effort fast` of it", seconds(smidge, ["report", game, "--effort", "fast", "--json"]).toFixed(2));
printRow("`minify` of one line", seconds(smidge, ["minify", scratchFile("line.js", "alert(1 + 1)")]).toFixed(2));
