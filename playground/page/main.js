// Connects the form to the runner and the view.
import { fromDrop, fromFiles, fromText } from "./input.js";
import { jobFor } from "./job.js";
import { load, run } from "./runner.js";
import * as view from "./view.js";

/** @typedef {import("./input.js").Input} Input */

const { byId } = view;
const form = byId("form", HTMLFormElement);
const text = byId("text", HTMLTextAreaElement);
const chosenLabel = byId("chosen", HTMLElement);
/** @param {string} id */
const selected = (id) => byId(id, HTMLSelectElement).value;

/** The files that stand in for the text, until that is edited. @type {Input | undefined} */
let chosen;
let current = new AbortController();

/** @param {Input | undefined} input */
function choose(input) {
  chosen = input;
  const paths = [...(input?.files.keys() ?? [])];
  chosenLabel.textContent = input ? (paths.length === 1 ? paths[0] : `${input.folder}: ${paths.length} files`) : "";
}

/** @param {Input | Promise<Input>} [given] in place of what was there before */
async function shrink(given) {
  current.abort();
  const attempt = (current = new AbortController());
  const { signal } = attempt;
  view.clear();
  if (!given && !chosen && !text.value.trim()) {
    view.showBusy(false);
    return view.showStatus("Paste some code, or choose a file, first.");
  }
  view.showBusy(true);
  try {
    view.showStatus("Loading…");
    const [files, module] = await Promise.all([given ?? chosen, load()]);
    signal.throwIfAborted();
    choose(files);
    const input = files ?? fromText(text.value, selected("language"));
    const job = jobFor(input, { target: selected("target"), effort: selected("effort") });
    view.showStatus("Shrinking…");
    view.showCommand(job.command);
    await run(module, job, signal, view.show);
  } catch (error) {
    if (!signal.aborted) view.show({ message: `error: ${error instanceof Error ? error.message : error}` });
  }
  if (attempt !== current) return;
  view.showBusy(false);
  if (!view.hasResult()) view.showStatus(signal.aborted ? "Cancelled." : "Nothing was built.");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void shrink();
});
text.addEventListener("input", () => choose(undefined));
byId("cancel", HTMLButtonElement).addEventListener("click", () => current.abort());
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  if (key === "Escape") current.abort();
});

for (const id of ["files", "folder"]) {
  const picker = byId(id, HTMLInputElement);
  byId(`choose-${id}`, HTMLButtonElement).addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    void shrink(fromFiles(picker.files ?? []));
    // Choosing the same files again, after an edit, must count as a change.
    picker.value = "";
  });
}

/** @param {DragEvent} event */
const bringsFiles = (event) => event.dataTransfer?.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer || !bringsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  void shrink(fromDrop(event.dataTransfer));
});
addEventListener("paste", (event) => {
  if (!event.clipboardData?.files.length) return;
  event.preventDefault();
  void shrink(fromDrop(event.clipboardData));
});

/**
 * Chromium compiles each function at its first call, which is most of a small build's time. This gets that done while the
 * user chooses.
 * @param {WebAssembly.Module} module
 */
function rehearse(module) {
  const code = "export let x: number = 0; onclick = () => { for (let y = 0; y < 9; y++) c.fillRect(x++, Math.sin(y), 9, 9) }";
  const job = jobFor(fromText(code, "main.ts"), { target: "js1k", effort: "fast" });
  return run(module, job, new AbortController().signal, () => {});
}

// A failure is reported when the module is needed.
load().then(rehearse).catch(() => {});
