// Vite builds as it always does, with the project's own plugins. smidge then takes the folder that it wrote.
// CommonJS, because older Vites load a config with `require`.
"use strict";

const { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join, relative, resolve } = require("node:path");

const { flags, sizes } = require("./lib/commands.cjs");

/** @import { ResolvedConfig, UserConfig } from "vite" with { "resolution-mode": "import" } */

const PRELOAD_HELPER = "\0vite/preload-helper.js";

/**
 * The settings that leave the most to smidge, where the project has not chosen its own.
 * @param {UserConfig} given
 * @returns {UserConfig}
 */
function defaults({ build = {}, experimental }) {
  const wanted = { target: "esnext", minify: false, modulePreload: false, cssCodeSplit: false, assetsInlineLimit: 0, assetsDir: "" };
  const pageIsAtTop = !(build.rolldownOptions ?? build.rollupOptions)?.input;
  return {
    // js13k serves each game from a folder of its own, so no other base can work.
    base: "./",
    build: Object.fromEntries(Object.entries(wanted).filter(([key]) => !(key in build))),
    experimental: {
      // Beside the page, a plain name does the work of `new URL(name, import.meta.url).href`.
      renderBuiltUrl:
        experimental?.renderBuiltUrl ??
        ((name, { hostType, hostId }) => (pageIsAtTop && hostType === "js" && !hostId.includes("/") ? name : { relative: true })),
    },
  };
}

/**
 * Each file in a folder and below it, with the time at which it last changed.
 * @param {string} folder
 * @returns {Map<string, bigint>}
 */
function changeTimes(folder) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const files = names.map((name) => ({ name, stats: statSync(join(folder, name), { bigint: true, throwIfNoEntry: false }) }));
  return new Map(files.flatMap(({ name, stats }) => (stats?.isFile() ? [[name, stats.ctimeNs]] : [])));
}

/**
 * @param {string} path
 * @param {number | undefined} previousBytes
 * @param {import("./index.cjs").Result} result
 */
function summary(path, previousBytes, { bytes, budget, overBudget, stages }) {
  const [plain, signed] = [new Intl.NumberFormat("en-US"), new Intl.NumberFormat("en-US", { signDisplay: "always" })];
  const change = previousBytes && bytes !== previousBytes ? ` (${signed.format(bytes - previousBytes)} since the last build)` : "";
  const margin = plain.format(Math.abs(budget - stages[stages.length - 1].bytes));
  return `${path}: ${plain.format(bytes)} bytes${change}, ${margin} ${overBudget ? "over the budget of" : "left of"} ${plain.format(budget)}`;
}

/** @type {typeof import("./vite.cjs")} */
const smidge = ({ output, ...options } = {}) => {
  const optionFlags = flags(options, ["output", "effort"]);
  /** @type {ResolvedConfig} */
  let config;
  /** @type {string} */
  let zip;
  /** @type {number | undefined} */
  let previousBytes;
  /** @type {{ folder: string, page: string } | undefined} What a build that went well has written. */
  let written;
  /** @type {Map<string, bigint>} What lay in the output folder ahead of this build. */
  let earlier = new Map();

  return {
    name: "smidge",
    apply: (given, { command }) => command === "build" && !given.build?.ssr,
    enforce: "post",
    config: defaults,
    configResolved(resolved) {
      config = resolved;
      zip = resolve(config.root, output ?? join(config.build.outDir, "game.zip"));
      // Vite is about to empty the folder.
      previousBytes = statSync(zip, { throwIfNoEntry: false })?.size;
    },
    buildStart: { order: "pre", handler: () => void (earlier = changeTimes(resolve(config.root, config.build.outDir))) },
    // Vite wraps each `import()` in a kilobyte of code that fetches the module's needs ahead.
    transform(code, id) {
      const preloadsNothing = config.build.modulePreload === false && !config.build.cssCodeSplit;
      if (id !== PRELOAD_HELPER || !preloadsNothing) return;
      // The module's other exports build on this one, and stay.
      return { code: code.replace("export const __vitePreload =", "$& (load) => load(), unusedPreload ="), map: { mappings: "" } };
    },
    writeBundle({ dir }, bundle) {
      const pages = Object.keys(bundle).filter((name) => name.endsWith(".html")).sort();
      const page = pages.includes("index.html") ? "index.html" : pages[0];
      if (!dir || !page) this.error("smidge needs a page to start from, and this build has none");
      if (page !== "index.html" && pages.length > 1) this.error(`smidge cannot tell which of ${pages.join(", ")} is the game; name it index.html`);
      written = { folder: dir, page: join(dir, page) };
    },
    // Other plugins may write files until then.
    closeBundle: {
      order: "post",
      sequential: true,
      async handler() {
        if (!written) return;
        const { folder, page } = written;
        written = undefined;
        // A folder that Vite does not empty still holds earlier bundles. Public files may have been copied ahead of the build.
        const isPublic = (/** @type {string} */ name) => config.publicDir && existsSync(join(config.publicDir, name));
        const stale = [...changeTimes(folder)].filter(([name, time]) => earlier.get(name) === time && !isPublic(name));
        const scratch = mkdtempSync(join(tmpdir(), "smidge-"));
        const list = join(scratch, "stale.json");
        writeFileSync(list, JSON.stringify(stale.map(([name]) => name)));
        const args = ["build", config.root, `--output=${zip}`, ...optionFlags, "--bundled", folder, page, list];
        config.logger.info("searching for the smallest zip...");
        const result = await sizes(args, { cwd: config.root }).finally(() => rmSync(scratch, { recursive: true }));
        result.warnings.forEach((warning) => config.logger.warn(`warning: ${warning}`));
        const line = summary(relative("", zip), previousBytes, result);
        previousBytes = result.bytes;
        if (result.overBudget && !config.build.watch) this.error(line);
        config.logger[result.overBudget ? "warn" : "info"](line);
      },
    },
  };
};

module.exports = smidge;
