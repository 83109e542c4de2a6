// Runs in the page that `smidge dev` serves: reloads it, and shows the zip's size and build errors.
// It also leads sockets for the contest's relay to smidge's.
// It declares no global, and keeps its elements out of the body and its styles out of the page.
{
  /**
   * @typedef {{ bytes: number, budget: number, change: number | null, fast: boolean }} Size
   * @typedef {{ revision: number, page: number, error: string | null, size: Size | null, stale: boolean, cart: boolean, recorded: string | null }} Status
   */
  const STYLES = `
    :host { all: initial !important }
    #badge, #error, #record { position: fixed; z-index: 2147483647; color: #fff; font: 13px/1.5 Menlo, monospace }
    #badge { right: 8px; bottom: 8px; padding: 2px 9px; border-radius: 5px; background: #14532de6 }
    #badge { pointer-events: none }
    #record { right: 8px; bottom: 36px; padding: 2px 9px; border-radius: 5px; background: #3f3f46e6; text-decoration: none }
    #badge.over { background: #991b1be6 }
    #badge.stale { background: #3f3f46e6; color: #d4d4d8 }
    dialog { padding: 0; border: 0 }
    #error { inset: 0; overflow: auto; padding: 32px; background: #18181bf2; font-size: 15px }
    h1 { margin: 0 0 16px; color: #fca5a5; font: inherit; font-weight: bold }
    pre { margin: 0; font: inherit; white-space: pre-wrap; overflow-wrap: anywhere }
  `;
  // The game may declare globals of these names.
  const { fetch, setTimeout, setInterval, clearInterval, Promise, Math, Reflect, URL } = window;
  const page = Number(document.currentScript?.dataset["page"]);
  const relayPort = document.currentScript?.dataset["relay"];
  document.currentScript?.remove();

  window.WebSocket = new Proxy(WebSocket, {
    construct(target, [address, ...rest], subclass) {
      const url = URL.parse(address);
      const isRelay = url?.host === "relay.js13kgames.com";
      const args = isRelay ? [`ws://127.0.0.1:${relayPort}${url.pathname}`] : [address, ...rest];
      return Reflect.construct(target, args, subclass);
    },
  });

  const host = document.createElement("smidge-dev");
  const shadow = host.attachShadow({ mode: "open" });
  /** @param {ParentNode} parent @param {string} tag @param {object} [properties] */
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  add(shadow, "style", { textContent: STYLES });
  // Only a modal dialog lies above an element in full screen, and above the game's own dialogs.
  const dialog = /** @type {HTMLDialogElement} */ (add(shadow, "dialog"));
  const overlay = add(dialog, "div", { id: "error", role: "alert", hidden: true });
  add(overlay, "h1", { textContent: "The build failed. Save a fix and this page reloads." });
  const message = add(overlay, "pre");
  const badge = add(shadow, "div", { id: "badge", role: "status" });
  // Out of the tab order, so that a game's keys never follow it.
  const record = add(shadow, "a", { id: "record", href: "/.smidge/record", tabIndex: -1 });
  record.title = "Start the game afresh, and record your play for smidge check";
  for (const type of ["click", "mousedown", "pointerdown", "touchstart"]) {
    record.addEventListener(type, (event) => event.stopPropagation());
  }

  /** @param {number} bytes */
  const grouped = (bytes) => Math.abs(bytes).toLocaleString("en-US");

  /** @param {Size} size */
  const inWords = ({ bytes, budget, change, fast }) => {
    const sign = change === 0 ? "±" : Number(change) < 0 ? "−" : "+";
    const parts = [`${grouped(bytes)} B`, change !== null && sign + grouped(change)];
    parts.push(`${grouped(budget - bytes)} ${bytes > budget ? "over" : "left"}`, fast && "estimate");
    return parts.filter(Boolean).join(" · ");
  };

  /** What was raised last lies on top, and the game runs on beneath the error. */
  const raiseError = () => {
    // `document.write` may have replaced the whole document.
    if (!host.isConnected) document.documentElement.append(host);
    if (dialog.open && document.elementFromPoint(0, 0) === host) return;
    dialog.close();
    dialog.showModal();
  };
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  let raising = 0;

  /** @param {Status} status */
  const show = ({ error, size, stale, cart, recorded }) => {
    overlay.hidden = error === null;
    message.textContent = error;
    // A cart's page has its own counts, and nothing to record.
    badge.hidden = error !== null || (cart && !stale);
    record.hidden = error !== null || cart;
    record.textContent = recorded ? `saved ${recorded} · ● record` : "● record";
    badge.textContent = size && !stale ? inWords(size) : size ? `${grouped(size.bytes)} B · building…` : "building…";
    badge.className = !size || stale ? "stale" : size.bytes > size.budget ? "over" : "";
    // `document.write` may have replaced the whole document.
    if (!host.isConnected) document.documentElement.append(host);
    clearInterval(raising);
    if (error === null) return dialog.close();
    raiseError();
    raising = setInterval(raiseError, 250);
  };

  const follow = async () => {
    for (let seen = 0; ;) {
      try {
        /** @type {Status} */
        const status = await (await fetch(`${location.origin}/.smidge/status?seen=${seen}`)).json();
        if (status.page !== page) return location.reload();
        seen = status.revision;
        show(status);
      } catch {
        seen = 0;
        badge.textContent = "smidge dev has stopped";
        badge.className = "stale";
        badge.hidden = !overlay.hidden;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    }
  };
  follow();
}
