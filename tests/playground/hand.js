// Works the playground, which lies in a frame, as a user would. No protocol is needed, so any browser can run it.

/** @type {import("./compare.mjs").Order[]} */
const orders = await (await fetch("/orders")).json();
const frame = Object.assign(document.createElement("iframe"), { src: "/site/index.html", width: 1000, height: 800 });
await new Promise((loaded) => document.body.appendChild(frame).addEventListener("load", loaded));
const page = /** @type {Document} */ (frame.contentDocument);
/** @type {(id: string) => any} */
const byId = (id) => page.getElementById(id);

/** @param {() => unknown} isSo */
async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 10));
  return performance.now();
}

/** @param {import("./compare.mjs").Order} order */
function give({ way, folder, files }) {
  const made = files.map(({ path, data }) => new File([new Uint8Array(data)], path.split("/").at(-1) ?? ""));
  if (way === "paste") {
    byId("text").value = new TextDecoder().decode(new Uint8Array(files[0].data));
    byId("text").dispatchEvent(new Event("input"));
    byId("shrink").click();
  } else if (way === "drop") {
    const dataTransfer = new DataTransfer();
    for (const file of made) dataTransfer.items.add(file);
    page.body.dispatchEvent(Object.assign(new Event("drop", { bubbles: true }), { dataTransfer }));
  } else {
    made.forEach((file, at) => Object.defineProperty(file, "webkitRelativePath", { value: `${folder}/${files[at].path}` }));
    Object.defineProperty(byId("folder"), "files", { value: made, configurable: true });
    byId("folder").dispatchEvent(new Event("change"));
  }
}

for (const order of orders) {
  [byId("effort").value, byId("target").value] = [order.effort ?? "default", order.target ?? ""];
  const start = performance.now();
  give(order);
  const offered = await until(() => byId("downloads").firstChild || byId("progress").hidden);
  await until(() => byId("progress").hidden);
  /** @type {Record<string, number[]>} */
  const downloads = {};
  for (const { download, href } of byId("downloads").children) {
    downloads[download] = [...new Uint8Array(await (await fetch(href)).arrayBuffer())];
  }
  /** @type {import("./compare.mjs").Shown} */
  const shown = {
    downloads,
    status: byId("status").textContent,
    messages: byId("messages").textContent,
    command: byId("command").lastElementChild.textContent,
    hasReport: byId("report").hasChildNodes(),
    seconds: (offered - start) / 1000,
  };
  await fetch("/shown", { method: "POST", body: JSON.stringify(shown) });
}
