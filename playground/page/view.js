// Shows how a job goes. Whatever comes from the user's files is only ever set as text.

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

const status = byId("status", HTMLElement);
const downloads = byId("downloads", HTMLElement);
const progress = byId("progress", HTMLProgressElement);
const messages = byId("messages", HTMLElement);
const command = byId("command", HTMLElement);
const report = byId("report", HTMLElement);
const cancel = byId("cancel", HTMLButtonElement);

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/** @type {(tag: string, textContent: string, properties?: object) => HTMLElement} */
const element = (tag, textContent, properties) => Object.assign(document.createElement(tag), { textContent }, properties);

/** @param {string} words */
export function showStatus(words) {
  status.textContent = words;
}

/** @param {boolean} isBusy */
export function showBusy(isBusy) {
  if (!isBusy && document.activeElement === cancel) byId("shrink", HTMLButtonElement).focus();
  progress.hidden = cancel.hidden = !isBusy;
  progress.removeAttribute("value");
}

export function clear() {
  for (const link of downloads.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  for (const part of [downloads, messages, report]) part.replaceChildren();
  messages.hidden = command.hidden = true;
}

/** @param {string[]} words */
export function showCommand(words) {
  const quoted = words.map((word) => (/^[\w./-]+$/.test(word) ? word : JSON.stringify(word)));
  command.lastElementChild?.replaceChildren(["smidge", ...quoted].join(" "));
  command.hidden = false;
}

/** @type {(used: number, limit: number, unit: string) => HTMLElement} */
function standing(used, limit, unit) {
  const words = `${grouped(Math.abs(limit - used))} ${unit} ${used > limit ? "over the budget of" : "left of"} ${grouped(limit)}`;
  return element("span", words, { className: used > limit ? "bad" : "good" });
}

/** @param {number} bytes */
const saving = (bytes) => element("span", bytes > 0 ? `${grouped(bytes)} fewer than your zip` : "no fewer than your zip, so keep that");

/** @param {NonNullable<import("./worker.js").News["result"]>} result */
function showResult({ summary, files }) {
  const bytes = summary?.bytes ?? files[0].data.length;
  status.replaceChildren(element("strong", `${grouped(bytes)} bytes`));
  if (summary) status.append(" ", standing(bytes, summary.budget, "bytes"));
  if (summary?.tokens && summary.tokenLimit) status.append(", ", standing(summary.tokens, summary.tokenLimit, "tokens"));
  if (summary?.originalBytes) status.append(", ", saving(summary.originalBytes - bytes));

  const isMain = (/** @type {string} */ path) => Number(summary?.output?.endsWith(`/${path}`) ?? false);
  for (const { path, data } of files.toSorted((one, other) => isMain(other.path) - isMain(one.path))) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const href = URL.createObjectURL(new Blob([data.slice()], { type: "application/octet-stream" }));
    downloads.append(element("a", `Download ${name}`, { href, download: name }));
  }
  progress.removeAttribute("value");
  downloads.scrollIntoView({ block: "nearest" });
}

/** @param {import("./worker.js").News} news */
export function show(news) {
  if (news.progress !== undefined) progress.value = news.progress;
  if (news.message !== undefined) {
    messages.append(element("span", `${news.message}\n`, { className: news.message.startsWith("error") ? "bad" : "" }));
    messages.hidden = false;
  }
  if (news.result) showResult(news.result);
  if (news.report) report.append(element("iframe", "", { title: "Where the bytes go", sandbox: "allow-scripts", srcdoc: news.report }));
}

export const hasResult = () => downloads.hasChildNodes();
