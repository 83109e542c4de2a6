import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { deflateRawSync } from "node:zlib";

import { ballast, project, root } from "./support.mjs";

const GAME = `${ballast()};\n// The answer.\nanswer = "é" + 6 * 7\n`;
const CLI = join(root, "node_modules/roadroller/cli.mjs");

const ours = (cwd, line, input) => spawnSync(process.env.SMIDGE_BINARY, ["roadroller", ...line.split(" ")], { cwd, input, encoding: "utf8" });
const theirs = (cwd, line, input) => spawnSync(process.execPath, [CLI, ...line.split(" ")], { cwd, input, encoding: "utf8" });

/** What a packed script computes, or else what it writes. */
function outcome(script) {
  const globals = { TextDecoder, document: { write: (text) => (globals.answer = text) } };
  runInNewContext(script, globals);
  return globals.answer;
}

// Roadroller searches for minutes, so the levels above 0 have tests of their own.
const LINES = [
  "game.js -O0 -o out.js",
  "-q -D -M 20 -Sx9 -O 0 -- -dash.js",
  "-vv -Zab8 -Zco 18 -Zdy=0 -Zlr700 -Zmc4 -Zmd30 -Zpr14 -S0,1,2,3,7 -O0 -o - -t js -a eval -",
  "--silent --dirty --max-memory=20 --selectors x9 --optimize 0 --output-file=out.js --type text --action write game.js",
  "--verbose --num-abbreviations 8 --context-bits=18 --dynamic-models 1 --learning-rate 700 --model-max-count 4 " +
    "--model-base-divisor 30 --precision 14 --optimize=0 -ttext -a=eval game.js",
];

for (const line of LINES) {
  test(`the same result, and smaller: ${line}`, (t) => {
    const cwd = project(t, { "game.js": GAME, "-dash.js": GAME });
    const [before, after] = [theirs, ours].map((tool) => {
      const { status, stdout, stderr } = tool(cwd, line, GAME);
      assert.equal(status, 0, stderr);
      assert.equal(stderr === "", /-q|--silent/.test(line), stderr);
      const script = line.includes("out.js") ? readFileSync(join(cwd, "out.js"), "utf8") : stdout;
      assert.equal(outcome(script), line.includes("write") ? GAME : "é42");
      return deflateRawSync(script, { level: 9 }).length;
    });
    t.diagnostic(`${before} to ${after} bytes`);
    assert.ok(after < before, `${after} against ${before}`);
  });
}

test("the actions return and console give the text that Roadroller's give, and -qq is silent", (t) => {
  const cwd = project(t, { "game.js": GAME, "short.txt": "é" });
  const run = (script) => {
    const logged = [];
    return [runInNewContext(script, { TextDecoder, console: { log: (text) => void logged.push(text) } }), ...logged];
  };
  for (const [file, text] of [["game.js", GAME], ["short.txt", "é"]]) {
    for (const flags of ["-a return", "-a return -D", "-a console"]) {
      const line = `-O0 -M10 -t text ${flags} ${file}`;
      const { stdout, stderr } = ours(cwd, `-qq ${line}`);
      assert.equal(stderr, "");
      assert.equal(stdout.includes("charCodeAt"), file === "game.js");
      assert.deepEqual(run(stdout), run(theirs(cwd, line).stdout));
      if (flags.includes("return")) assert.deepEqual(run(`[${stdout}][0]`), [text]);
      else assert.deepEqual(run(stdout), [undefined, text]);
    }
  }
});

test("the help has every flag of Roadroller's", () => {
  const flags = theirs(root, "-h -v").stderr.match(/^-\w+\|--[\w-]+/gm).flatMap((pair) => pair.split("|"));
  const words = ours(root, "-h -v").stdout.split(/[^\w-]+/);
  assert.equal(new Set(flags).size, 2 * 18);
  assert.deepEqual(flags.filter((flag) => !words.includes(flag)), []);
  assert.match(ours(root, "-V").stdout, /^smidge.* \d+\.\d+/);
});

test("flags that tune the model get a note, and change nothing", (t) => {
  const cwd = project(t, { "game.js": GAME });
  const [plain, tuned] = [ours(cwd, "-O0 game.js"), ours(cwd, "-O0 -Zab0 -M10 game.js")];
  assert.match(tuned.stderr, /have no effect: -M -Zab\n/);
  assert.doesNotMatch(plain.stderr, /no effect/);
  assert.equal(tuned.stdout, plain.stdout);
});

test("-O2 and -OO search until Ctrl-C, and then write their best", async (t) => {
  const cwd = project(t, { "game.js": GAME });
  for (const level of ["-O2", "-OO"]) {
    // The wrapper's flag makes progress visible without a terminal.
    const child = spawn(process.execPath, [join(root, "npm/smidge/bin.cjs"), "--wrapper", "roadroller", level, "game.js", "-o", `out${level}.js`], { cwd });
    child.stderr.once("data", () => child.kill("SIGINT"));
    assert.deepEqual(await once(child, "close"), [0, null]);
    assert.equal(outcome(readFileSync(join(cwd, `out${level}.js`), "utf8")), "é42");
  }
});

test("a file saved with a byte order mark and CRLF packs as a clean one does", (t) => {
  const cwd = project(t, { "clean.js": GAME, "saved.js": `\ufeff${GAME.replaceAll("\n", "\r\n")}` });
  assert.equal(ours(cwd, "-O0 saved.js").stdout, ours(cwd, "-O0 clean.js").stdout);
});

test("bad input names its cause, and leaves the last output", (t) => {
  const cwd = project(t, { "game.js": "a = 1\nb = 'c", "out.js": "old" });
  const causes = { "game.js": /game\.js:2/, "gone.js": /cannot read gone\.js/, "-O3 game.js": /'3'/, "-t text game.js": /--action/ };
  for (const [line, cause] of Object.entries(causes)) {
    const { status, stderr } = ours(cwd, `${line} -o out.js`);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
  assert.equal(readFileSync(join(cwd, "out.js"), "utf8"), "old");
});
