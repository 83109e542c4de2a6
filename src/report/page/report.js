// Draws the report from the data in the page. Whatever comes from the project is only ever set as text.

/** @typedef {{ name: string, line: number, bytes: number, change: number | null, never_ran?: boolean }} FunctionCost */
/**
 * @typedef {object} Part
 * @property {string} name
 * @property {"source" | "asset" | "decoder" | "generated" | "zip"} kind
 * @property {number} bytes
 * @property {number | null} change
 * @property {FunctionCost[]} functions
 * @property {number[]} lines
 * @property {Record<"ran" | "partly" | "never", number[]> | null} [coverage] Line numbers.
 */
/** @typedef {{ name: string, bytes: number, explanation: string, file: string | null, line: number | null }} KeptProperty */
/** @typedef {{ what: string, why: string, file: string | null, line: number | null }} LeftAlone */
/**
 * @typedef {object} Costs
 * @property {string} name
 * @property {number} bytes
 * @property {number} budget
 * @property {string} [unit] What every figure counts, if not bytes.
 * @property {string} effort
 * @property {{ name: string, bytes: number }[]} stages
 * @property {{ bytes: number, effort: string } | null} previous
 * @property {Part[]} parts
 * @property {{ name: string, bytes: number }[]} savings
 * @property {KeptProperty[]} properties
 * @property {LeftAlone[]} left_alone
 * @property {{ percent_ran: number, changed: string[] } | null} [check]
 */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/** The least bytes a line for each colour. */
const HEAT_STEPS = [0, 2, 4, 8, 16, 32, 64];
const RUNS = { ran: "ran", partly: "ran in part", never: "never ran" };
const TILE_TITLE_HEIGHT = 21;
const EXPLANATIONS = {
  source: "This file is no longer in the zip.",
  asset: "An asset, as it lies in the zip or as its data: URL packs.",
  decoder: "The script that unpacks everything else when the page loads.",
  generated: "Text that no source line stands behind, such as script tags and the bundler's helpers.",
  zip: "The zip's own headers: 76 bytes and twice the name for each file, and 22 at the end.",
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{ report: Costs, sources: Record<string, string[] | undefined> }} */
const { report, sources } = JSON.parse(byId("data").textContent ?? "");
const unit = report.unit ?? "bytes";

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {number | null} change
 * @param {string} [words]
 */
function changeLabel(change, words = "") {
  if (!change) return "";
  return element("span", change > 0 ? "bad" : "good", `${change > 0 ? "+" : "−"}${grouped(Math.abs(change))}${words}`);
}

/** @param {Part} part */
function colourOf(part) {
  if (part.kind === "asset") return "oklch(54% 0.1 75)";
  if (part.kind !== "source") return "oklch(42% 0.015 265)";
  // Steps of the golden ratio keep neighbours apart, within the cool hues.
  return `oklch(50% 0.1 ${165 + ((report.parts.indexOf(part) * 0.618 + 0.55) % 1) * 165})`;
}

/**
 * Cuts a box into near-squares with areas in proportion to the items' bytes, which come largest first.
 * Each strip lies along the shorter side, and takes items for as long as its worst tile gets squarer.
 * @template {{ bytes: number }} Item
 * @param {Item[]} items
 * @param {Box} box
 * @returns {[Item, Box][]}
 */
function squarify(items, { x, y, width, height }) {
  const waiting = items.filter((item) => item.bytes > 0);
  const scale = (width * height) / waiting.reduce((sum, item) => sum + item.bytes, 0);
  /** @type {[Item, Box][]} */
  const tiles = [];
  while (waiting.length > 0) {
    const upright = width >= height;
    const side = upright ? height : width;
    let [count, thickness, worst] = [0, 0, Infinity];
    for (const item of waiting) {
      const thicker = thickness + (item.bytes * scale) / side;
      const ratio = Math.max((waiting[0].bytes * scale) / thicker ** 2, thicker ** 2 / (item.bytes * scale));
      if (ratio > worst) break;
      [count, thickness, worst] = [count + 1, thicker, ratio];
    }
    let along = 0;
    for (const item of waiting.splice(0, count)) {
      const length = (item.bytes * scale) / thickness;
      const tile = upright
        ? { x, y: y + along, width: thickness, height: length }
        : { x: x + along, y, width: length, height: thickness };
      tiles.push([item, tile]);
      along += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}

/**
 * @param {Part} part
 * @param {FunctionCost | undefined} inner
 * @param {Box} box
 */
function tileFor(part, inner, { x, y, width, height }) {
  const { name, bytes } = inner ?? part;
  const label = inner ? (name.split(".").at(-1) ?? name) : `${name.split("/").at(-1)} ${grouped(bytes)}`;
  const tile = element("button", inner ? "tile function" : "tile part");
  if (width > 38 && height > 18) tile.append(element("span", "", label));
  tile.title = `${name}: ${grouped(bytes)} ${unit}, ${((100 * bytes) / report.bytes).toFixed(1)}%`;
  tile.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;--colour:${colourOf(part)}`;
  if (part.coverage) {
    const unreached = part.coverage.never.reduce((sum, line) => sum + (part.lines[line - 1] ?? 0), 0);
    tile.dataset.checked = "";
    tile.style.setProperty("--never", `${(100 * unreached) / part.bytes}%`);
    tile.classList.toggle("never", inner?.never_ran ?? false);
  }
  // The list below offers the same to a keyboard.
  tile.tabIndex = -1;
  tile.addEventListener("click", () => show(part, inner?.line));
  return tile;
}

function drawTreemap() {
  const map = byId("treemap");
  map.replaceChildren();
  for (const [part, box] of squarify(report.parts, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight })) {
    map.append(tileFor(part, undefined, box));
    const inside = { x: box.x + 4, y: box.y + TILE_TITLE_HEIGHT, width: box.width - 8, height: box.height - TILE_TITLE_HEIGHT - 4 };
    if (part.functions.length < 2 || inside.width < 30 || inside.height < 18) continue;
    for (const [inner, innerBox] of squarify(part.functions, inside)) map.append(tileFor(part, inner, innerBox));
  }
}

/**
 * @param {Part} part
 * @param {FunctionCost} [inner]
 */
function rowFor(part, inner) {
  const { name, bytes, change } = inner ?? part;
  const cells = [element("span", "label", name), changeLabel(change), element("span", "bytes", grouped(bytes))];
  const row = inner ? element("button", "row function", ...cells) : element("button", "row", element("i", ""), ...cells);
  row.title = name;
  row.style.setProperty("--colour", colourOf(part));
  row.addEventListener("click", () => show(part, inner?.line));
  return row;
}

const partRows = new Map(report.parts.map((part) => [part, rowFor(part)]));
const functionRows = element("div", "");
/** @type {Part | undefined} */
let shown;

/** @param {Part} part */
function drawSource(part) {
  const lines = part.kind === "source" && part.lines.length > 0 ? sources[part.name] : undefined;
  const view = byId("source");
  view.replaceChildren(lines ? "" : element("p", "", EXPLANATIONS[part.kind]));
  for (const [index, text] of (lines ?? []).entries()) {
    const cost = part.lines[index] ?? 0;
    const heat = cost > 0 ? ` heat${HEAT_STEPS.findLastIndex((least) => cost >= least)}` : "";
    const gutter = [element("span", "number", `${index + 1}`), element("span", "cost", cost > 0 ? cost.toFixed(report.unit ? 0 : 1) : "")];
    view.append(element("div", `line${heat}`, ...gutter, text));
  }
  for (const [run, numbers] of Object.entries((lines && part.coverage) ?? {})) {
    for (const number of numbers) view.children[number - 1]?.classList.add(run);
  }
  const isChanged = report.check?.changed.includes(part.name);
  const legend = Object.entries(RUNS).map(([run, words]) => element("span", run, words));
  byId("runs").replaceChildren(...(part.coverage ? legend : [isChanged ? "changed since the check" : "not measured"]));
}

/**
 * Opens a part at a line; by default at the start of its dearest function.
 * @param {Part} part
 * @param {number} [line]
 */
function show(part, line) {
  if (part !== shown) {
    shown = part;
    for (const [other, row] of partRows) row.ariaCurrent = other === part ? "true" : null;
    functionRows.replaceChildren(...(part.functions.length > 1 ? part.functions : []).map((inner) => rowFor(part, inner)));
    partRows.get(part)?.after(functionRows);
    partRows.get(part)?.scrollIntoView({ block: "nearest" });
    byId("file").textContent = `${part.name} · ${grouped(part.bytes)} ${unit}`;
    drawSource(part);
  }
  const view = byId("source");
  view.querySelector(".target")?.classList.remove("target");
  const dearest = part.functions.find((inner) => inner.line > 1)?.line ?? 1;
  const target = /** @type {HTMLElement | undefined} */ (view.children[(line ?? dearest) - 1]);
  if (line) target?.classList.add("target");
  view.scrollTo(0, (target?.offsetTop ?? 0) - 38);
}

/**
 * Lists what was left as it is. A click opens the line that is the cause.
 * @param {string} title
 * @param {(LeftAlone & { bytes?: number })[]} entries
 */
function drawCauses(title, entries) {
  if (entries.length === 0) return;
  const rows = entries.map(({ what, bytes, why, file, line }) => {
    const cost = bytes === undefined ? "" : element("span", "bytes", grouped(bytes));
    const row = element("button", "row cause", element("span", "label", what), cost, element("small", "", file ? `${file}:${line} · ${why}` : why));
    row.title = what;
    const part = report.parts.find((it) => it.kind === "source" && it.name === file);
    if (part && line) row.addEventListener("click", () => show(part, line));
    return row;
  });
  byId("parts").append(element("h3", "", title), ...rows);
}

/**
 * Offers to colour the page by what `check` ran, and lists the functions that it never did.
 * @param {number} percent
 */
function drawCheck(percent) {
  const buttons = [`Cost in ${unit}`, `check ran ${percent}%`].map((label) => element("button", "", label));
  /** @param {HTMLElement} chosen */
  const choose = (chosen) => {
    for (const button of buttons) button.ariaPressed = `${button === chosen}`;
    document.body.classList.toggle("checked", chosen === buttons[1]);
  };
  for (const button of buttons) button.addEventListener("click", () => choose(button));
  byId("layers").append(...buttons);
  choose(buttons[0]);

  const idle = report.parts.flatMap((part) => part.functions.filter((it) => it.never_ran).map((it) => ({ ...it, file: part.name })));
  const entries = idle.map(({ name, bytes, file, line }) => ({ what: name, bytes, why: RUNS.never, file, line }));
  drawCauses("Functions that check never ran", entries.toSorted((a, b) => b.bytes - a.bytes));
}

function drawHeader() {
  const { bytes, budget, previous } = report;
  document.title = `${report.name}: ${grouped(bytes)} ${unit}`;
  byId("name").textContent = report.name;
  const standing = `${grouped(Math.abs(budget - bytes))} ${bytes > budget ? "over the budget of" : "left of"} ${grouped(budget)}`;
  const effort = previous && previous.effort !== report.effort ? `, at ${previous.effort} effort` : "";
  byId("total").append(
    element("strong", "", `${grouped(bytes)} ${unit}`),
    element("span", bytes > budget ? "bad" : "good", standing),
    changeLabel(previous && bytes - previous.bytes, ` since the previous build${effort}`),
  );
  byId("stages").textContent = report.stages.map((stage) => `${stage.name} ${grouped(stage.bytes)}`).join(" → ");
  const savings = report.savings.map((saving) => `${saving.name} ${grouped(saving.bytes)}`);
  byId("savings").textContent = savings.length > 0 ? `Bytes saved by ${savings.join(", ")}` : "";

  /** @param {number} share */
  const percent = (share) => `${(100 * share) / Math.max(bytes, budget)}%`;
  for (const part of report.parts) {
    byId("budget").appendChild(element("div", "")).style.cssText = `width:${percent(part.bytes)};background:${colourOf(part)}`;
  }
  if (bytes > budget) byId("budget").appendChild(element("div", "over")).style.width = percent(bytes - budget);
  byId("scale").append(element("span", "", `${unit} a line`));
  byId("scale").append(...HEAT_STEPS.map((least, step) => element("span", `heat${step}`, least ? `${least}+` : "<2")));
}

drawHeader();
byId("parts").append(...partRows.values());
if (report.check) drawCheck(report.check.percent_ran);
drawCauses("Properties that keep long names", report.properties.map((it) => ({ ...it, what: it.name, why: it.explanation })));
drawCauses("Left alone", report.left_alone);
new ResizeObserver(drawTreemap).observe(byId("treemap"));
show(report.parts.find((part) => part.kind === "source") ?? report.parts[0]);
