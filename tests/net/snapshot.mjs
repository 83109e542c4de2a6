// What a page looks like. It is taken from outside, so the page's own code gives no hint of what is measured.

/** Runs in the page. Gives a line for the text, and for each capital's box, element's box and element's styles. */
function snapshot() {
  for (const animation of document.getAnimations()) {
    animation.pause();
    animation.currentTime = 250;
  }
  const box = (thing) => {
    const { x, y, width, height } = thing.getBoundingClientRect();
    return `box ${[x, y, width, height]}`;
  };
  const styles = (element, pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return pseudo && style.content === "none" ? "" : [...style].filter((name) => !name.startsWith("--")).map((name) => `${name}: ${style.getPropertyValue(name)}`).join("; ");
  };
  const lines = [`${document.compatMode}; ${document.title}; ${JSON.stringify(document.body.innerText)}`];
  const unseen = "script, style, link, meta, noscript";
  for (const element of document.querySelectorAll(`html, body, body :not(${unseen})`)) {
    lines.push(`${element.parentNode.nodeName} > ${element.nodeName}#${element.id}; ${box(element)}; ${element.value}`);
    lines.push(`${element.nodeName}#${element.id}; ${[undefined, "::before", "::after"].map((pseudo) => styles(element, pseudo)).join("; ")}`);
  }
  // Words that a comment parted are one text in the build, so each is measured by its letters.
  const [texts, range] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), new Range()];
  while (texts.nextNode()) {
    if (texts.currentNode.parentElement.matches(unseen)) continue;
    for (const { 0: letter, index } of texts.currentNode.data.matchAll(/[A-Z]/g)) {
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + 1);
      lines.push(`letter ${letter}; ${box(range)}`);
    }
  }
  return lines.join("\n");
}

/** Snapshots of Playwright's `page`: as it has loaded, and after each of so many `keydown` events. */
export async function snapshots(page, presses) {
  const lines = [];
  for (let press = 0; press <= presses; press++) {
    if (press) await page.evaluate(`dispatchEvent(new Event("keydown"))`);
    lines.push(...(await page.evaluate(snapshot)).split("\n").map((line) => `after ${press} keys: ${line}`));
  }
  return lines;
}

/** A text that loses a comment is shaped in one piece, and so is rounded to a 64th of a pixel once, not twice. */
function isSame(wanted = "", got = "") {
  const MEASURED = /(?<=; )(box |(width|inline-size|left|right|inset-inline-\w+|(transform|perspective)-origin): )[-\d.e, px]+(?=;|$)/g;
  const [left, right] = [wanted, got].map((line) => line.match(MEASURED)?.join().match(/-?[\d.]+/g) ?? []);
  return wanted.replace(MEASURED, "") === got.replace(MEASURED, "") && left.every((size, index) => Math.abs(size - right[index]) < 0.1);
}

/** The first place where two lists of lines differ, if they do. */
export function firstDifference(wanted, got) {
  const at = [...wanted, undefined].findIndex((line, index) => !isSame(line, got[index]));
  if (at < 0) return undefined;
  const [left, right] = [wanted[at], got[at]].map((line) => (line ?? "nothing").split("; "));
  const only = (parts, others) => parts.filter((part, index) => part !== others[index]).slice(0, 4).join("; ").slice(0, 400);
  return `${left[0]}\n  wanted ${only(left, right)}\n  got    ${only(right, left)}`;
}
