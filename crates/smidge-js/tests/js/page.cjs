// Reads pages, each a list of classic scripts, as JSON from standard input. Runs each page in a fresh global scope,
// and prints what each logged and threw: by its structure or, with `--text`, as `String` gives it.
const fs = require("node:fs");
const vm = require("node:vm");

const describe = process.argv.includes("--text") ? String : require("../../../../tests/support/describe.cjs")();

/** Each page's log, by the prototype of its promises. @type {Map<object, string[]>} */
const logs = new Map();

/** @param {string[]} scripts */
async function run(scripts) {
  /** @type {string[]} */
  const lines = [];
  /** @param {unknown[]} values */
  const log = (...values) => lines.push(JSON.stringify(values.map((value) => describe(value))));
  const context = vm.createContext({ console: { log }, TextDecoder, URL, document: { baseURI: "http://game.test/" } });
  vm.runInContext("window = self = globalThis; { let seed = 0; Math.random = () => ++seed / 1000; }", context);
  logs.set(vm.runInContext("Promise.prototype", context), lines);
  for (const script of scripts) {
    try {
      vm.runInContext(script, context);
    } catch (error) {
      lines.push(`threw ${/** @type {Error} */ (error).name}`);
    }
    await new Promise(setImmediate);
  }
  return lines.join("\n");
}

process.on("unhandledRejection", (error, promise) => logs.get(Object.getPrototypeOf(promise))?.push(`threw ${Object(error).name}`));

/** @type {string[][]} */
const pages = JSON.parse(fs.readFileSync(0, "utf8"));
Promise.all(pages.map(run)).then((texts) => console.log(JSON.stringify(texts)));
