// Chooses the command line for an input.

/** @typedef {import("./input.js").Input & { command: string[], extraFlags: string[], report?: string }} Job */

const SHADER = /\.(glsl|vert|frag|vs|fs|vsh|fsh|vertex|fragment)$/i;
/** Outside the project, where no build can take it for a source. */
const REPORT = "/.smidge/report.html";

/**
 * `command` is what the user would type, and `extraFlags` are for the page's own sake.
 * @param {import("./input.js").Input} input
 * @param {{ target: string, effort: string }} settings
 * @returns {Job}
 */
export function jobFor(input, { target, effort }) {
  const names = input.files.size === 1 ? [...input.files.keys()] : [];
  const paths = names.map((name) => (name.startsWith("-") ? `./${name}` : name));
  if (names.some((name) => SHADER.test(name))) {
    return { ...input, command: ["minify", ...paths, "-o", `dist/${names[0]}`], extraFlags: [] };
  }
  const flags = [...(target ? ["--target", target] : []), ...(effort === "default" ? [] : ["--effort", effort])];
  return { ...input, command: ["build", ...paths, ...flags], extraFlags: ["--json", "--report", REPORT], report: REPORT };
}
