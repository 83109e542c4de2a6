import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createServer } from "vite";

import { project, root, smidge } from "./support.mjs";

const picture = readFileSync(join(root, "examples/starter/src/sprites.png"));

const GAME = {
  "vite.config.mjs": `
    import { writeFileSync } from "node:fs";
    import smidge from "smidge/vite";
    const levels = {
      name: "levels",
      resolveId: (id) => (id === "virtual:levels" ? "\\0levels" : null),
      load: (id) => (id === "\\0levels" ? "export default 'meadow'" : null),
      transformIndexHtml: (html) => html.replace("TITLE", "Moth"),
    };
    const late = { name: "late", apply: "build", closeBundle: () => writeFileSync("dist/late.txt", "late") };
    export default { publicDir: "static", build: { sourcemap: true }, plugins: [smidge({ effort: "fast" }), levels, late] };`,
  ".env": "VITE_NAME=lamp",
  "index.html": `<!doctype html><title>TITLE</title><canvas></canvas><script type="module" src="/src/main.ts"></script>`,
  "static/sub folder/é.txt": "public",
  "src/moth é.png": picture,
  "src/wing.png": Buffer.concat([picture, Buffer.of(0)]),
  "src/style.css": "canvas { color: rgb(1, 2, 3); background: url(./wing.png) }",
  "src/parts/one.ts": "export default 1",
  "src/later.ts": "export const later = 'later'",
  "src/worker.ts": "postMessage(6 * 7)",
  "src/main.ts": `
    import level from "virtual:levels";
    import moth from "./moth é.png";
    import Helper from "./worker?worker";
    import "./style.css";
    const canvas = document.querySelector("canvas")!;
    const text = async (...parts: string[]) => (await fetch(parts.join("/"))).text();
    window.finished = (async () => {
      const image = new Image();
      image.src = moth;
      await image.decode();
      canvas.getContext("2d")!.drawImage(image, 0, 0);
      const parts = Object.values(import.meta.glob("./parts/*.ts", { eager: true, import: "default" }));
      const answer = await new Promise((done) => (new Helper().onmessage = (event) => done(event.data)));
      const { later } = await import("./later");
      const files = [await text("sub folder", "é.txt"), await text("late.txt")];
      console.log([document.title, level, import.meta.env.VITE_NAME, getComputedStyle(canvas).color, image.width > 0, parts, answer, later, files].join(" "));
    })();`,
};

const viteBuild = (cwd) => spawnSync(process.execPath, [join(root, "node_modules/vite/bin/vite.js"), "build"], { cwd, encoding: "utf8" });

/** Unpacks a zip into `unzipped`, and gives the names in it. */
function unzip(cwd, path) {
  const script = `import zipfile; zip = zipfile.ZipFile('${path}'); zip.extractall('unzipped'); print(zip.namelist())`;
  return execFileSync("python3", ["-c", script], { cwd, encoding: "utf8" });
}

const visit = (cwd, ...pages) => JSON.parse(execFileSync(process.execPath, [join(root, "tests/support/visit.mjs"), cwd, ...pages]));

test("vite build ends in a zip that has the work of the other plugins, and passes check", (t) => {
  const cwd = project(t, GAME);
  const { status, stdout, stderr } = viteBuild(cwd);
  assert.deepEqual([status, stderr], [0, ""]);
  const size = statSync(join(cwd, "dist/game.zip")).size;
  assert.ok(stdout.includes(`game.zip: ${size.toLocaleString("en-US")} bytes, ${(13312 - size).toLocaleString("en-US")} left of 13,312`), stdout);

  assert.doesNotMatch(unzip(cwd, "dist/game.zip"), /\.map|\.css|index-|dist\//);
  const logged = ["Moth meadow lamp rgb(1, 2, 3) true 1 42 later public,late"];
  assert.deepEqual(visit(cwd, "unzipped/index.html", "dist/index.html"), [logged, logged]);
  smidge(cwd, "check", "dist/game.zip", "--browser", "chromium", "--seconds", "1", "--steps", "0", "--timeout", "300");
});

const TINY = {
  "vite.config.mjs": `import smidge from "smidge/vite"; export default { plugins: [smidge({ output: "out/moth.zip" })] }`,
  "index.html": `<script type="module" src="main.js"></script>`,
  "main.js": "alert(1)",
};

test("a zip over the budget of smidge.toml is written, and fails the build", (t) => {
  const cwd = project(t, { ...TINY, "smidge.toml": "budget = 100\nbefore = 'exit 1'" });
  const { status, stderr } = viteBuild(cwd);
  assert.equal(status, 1);
  assert.match(stderr, /`before` is not run[^]*moth.zip: \d+ bytes, \d+ over the budget of 100/);
  assert.ok(existsSync(join(cwd, "out/moth.zip")));
});

for (const [base, outDir, settings] of [
  ["/x/", "dist", "emptyOutDir: false"],
  ["/games/moth/", "web/out", "outDir: 'web/out', assetsDir: '', emptyOutDir: false"],
]) {
  test(`a base of ${base} is no obstacle, and what earlier builds left in ${outDir} stays out of the zip`, (t) => {
    const config = `import smidge from "smidge/vite";
      export default { base: "${base}", build: { ${settings} }, plugins: [smidge({ effort: "fast", output: "dist/game.zip" })] }`;
    const code = (text) => `import url from "./a.png"; window.finished = fetch(url).then((it) => console.log("${text}", it.ok))`;
    const cwd = project(t, { ...TINY, "vite.config.mjs": config, "main.js": code("old"), "a.png": picture, "public/kept.txt": "", [`${outDir}/old/notes.txt`]: "" });
    assert.equal(viteBuild(cwd).status, 0);
    writeFileSync(join(cwd, "main.js"), code("new"));
    const { status, stderr } = viteBuild(cwd);
    assert.deepEqual([status, stderr], [0, ""]);
    const names = unzip(cwd, "dist/game.zip");
    assert.ok(names.includes("kept.txt") && !/\.js|notes/.test(names), names);
    assert.deepEqual(visit(cwd, "unzipped/index.html"), [["new true"]]);
  });
}

test("import() builds in any spelling, without the code that preloads", (t) => {
  const code = `window.finished = Promise.all([import("./a.js").then((it) => it.a), import("./a.js").then(({ a }) => a)]).then((all) => console.log(all.join()))`;
  const cwd = project(t, { ...TINY, "main.js": code, "a.js": "export const a = 7" });
  const { status, stderr } = viteBuild(cwd);
  assert.deepEqual([status, stderr], [0, ""]);
  assert.ok(statSync(join(cwd, "out/moth.zip")).size < 700);
  unzip(cwd, "out/moth.zip");
  assert.deepEqual(visit(cwd, "unzipped/index.html"), [["7,7"]]);
});

test("a build that fails makes no zip", (t) => {
  const cwd = project(t, { ...TINY, "main.js": "alert(" });
  assert.equal(viteBuild(cwd).status, 1);
  assert.ok(!existsSync(join(cwd, "out")));
});

test("of several pages, none is taken for the game unless it is index.html", (t) => {
  const config = `import smidge from "smidge/vite";
    export default { build: { rollupOptions: { input: ["game.html", "editor.html"] } }, plugins: [smidge({ effort: "fast" })] };`;
  const { status, stderr } = viteBuild(project(t, { "vite.config.mjs": config, "game.html": "<p>game", "editor.html": "<p>editor" }));
  assert.equal(status, 1);
  assert.match(stderr, /cannot tell which of editor.html, game.html is the game/);
});

test("the dev server is left alone", async (t) => {
  const server = await createServer({ root: project(t, GAME), logLevel: "silent", server: { middlewareMode: true, ws: false, watch: null } });
  try {
    assert.match((await server.transformRequest("virtual:levels")).code, /meadow/);
    assert.equal(server.config.base, "/");
    assert.ok(server.config.plugins.every((plugin) => plugin.name !== "smidge"));
  } finally {
    await server.close();
  }
});
