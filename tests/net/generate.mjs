// A seeded page: markup, styles, and a script that changes both at each key press.
import { respell } from "./respell.mjs";
import { declarations, expand, sheet } from "./styles.mjs";

export const PRESSES = 2;

/** Each `$` is some element. */
const ACTIONS = [
  `$.className = "<class>"`,
  `$.classList.toggle("<class>")`,
  `$.setAttribute("class", "<class>")`,
  `$.hidden = true`,
  `$.remove()`,
  `$.style.display = "none"`,
  `$.style.display = "inline"`,
  `$.style.cssFloat = "left"`,
  `$.style.whiteSpace = "pre"`,
  `$.style.setProperty("white-space", "pre-wrap")`,
  `$.style.cssText = "<layout>"`,
  `$.style = "<layout>"`,
  `$.setAttribute("style", "<layout>")`,
  `document.head.appendChild(document.createElement("style")).textContent = "<tag> { <layout> }"`,
  `document.head.insertAdjacentHTML("beforeend", "\\x3cstyle><tag> { <layout> }\\x3c/style>")`,
  `$.append("Added")`,
  `document.body.appendChild(document.createTextNode("Last"))`,
  `$.prepend("First")`,
  `$.after("After")`,
  `$.insertAdjacentText("beforebegin", "Before")`,
  `$.replaceWith("Instead")`,
  `$.append(document.getElementById("stamp").content.cloneNode(true))`,
  `document.body.appendChild(document.createElement("pre")).append($)`,
  `$.textContent = "New"`,
  `$.textContent += "More"`,
  `$.innerHTML += "\\x3cb>Bold\\x3c/b>"`,
  `console.log($.textContent, $.innerText)`,
  `console.log($.innerHTML)`,
  `console.log($.childNodes.length, $.firstChild?.nodeType)`,
  `console.log($.lastChild?.nodeValue)`,
  `console.log($.getAttribute("style"))`,
  `console.log($.style.color, $.style.cssText)`,
  `console.log(document.body.children.length, $.nextElementSibling?.id)`,
  `console.log($.matches(":empty"))`,
  `console.log(getComputedStyle($).getPropertyValue("--ink"))`,
  `console.log([...document.styleSheets[0].cssRules].map((rule) => rule.cssText))`,
];

function markup(random, layouts) {
  let count = 0;
  const space = () => random.pick(["", "", " ", " ", "\n  ", " \t ", "\n\n", " <!-- note --> ", "<!---->"]);
  const several = (most, make) => Array.from({ length: random.below(most + 1) }, () => space() + make()).join("") + space();
  const attributes = () =>
    ` id=e${count++}` +
    (random.chance(0.5) ? expand(' class="<class>"', random) : "") +
    (random.chance(0.1) ? " hidden" : "") +
    (random.chance(0.1) ? random.pick([" title=x", ' title="x y"']) : "") +
    (random.chance(0.12) ? ` style="${declarations(random, layouts).replaceAll('"', "&quot;")}"` : "");
  const element = (name, contents, isEndOptional) => `<${name}${attributes()}>${contents()}${isEndOptional && random.chance(0.4) ? "" : `</${name}>`}`;
  const text = () => random.pick(["Go", "Press Start", "One  Two\n Three", "A&nbsp;&amp; B", "X &lt; Y"]);
  const inline = (depth) =>
    random.pick([
      text,
      text,
      () => `<br${attributes()}>`,
      () => element(random.pick(["span", "b", "label"]), () => several(depth && 2, () => inline(depth - 1))),
      () => element("button", () => several(1, text)),
      () => `<input${attributes()} size=1>`,
    ])();
  const flow = (depth) => several(3, () => (depth && random.chance(0.7) ? block(depth - 1) : inline(1)));
  const block = (depth) =>
    random.pick([
      () => element("div", () => flow(depth)),
      () => element("div", () => flow(depth)),
      () => element("section", () => flow(depth)),
      () => element("p", () => several(3, () => inline(1)), true),
      () => element(random.pick(["h1", "pre"]), () => several(2, () => inline(1))),
      () => element("ul", () => several(3, () => element("li", () => flow(depth), true))),
      () => element("table", () => several(2, () => element("tr", () => several(2, () => element("td", () => flow(0), true)), true))),
      () => element("select", () => several(2, () => element("option", () => several(1, text), true))),
      () => `<details open>${space()}${element("summary", () => flow(0))}${flow(0)}</details>`,
      () => `<svg width=50 height=20>${space()}<g>${space()}<text y=15>${space()}S <tspan> V</tspan>${space()}</text>${space()}</g></svg>`,
      () => (random.chance(0.15) ? random.pick(["<b><p> Mis </b> Nested </p>", " </p> ", "<p> A <div> B </div> C </p>", "<table> Out <tr> <td> In </table>"]) : "<hr>"),
    ])();
  const body = Array.from({ length: 4 }, () => space() + (random.chance(0.8) ? block(2) : inline(1))).join("") + space();
  return { body, template: flow(1), count };
}

export function generatePage(random) {
  const layouts = random.pick([0, 0.05, 0.3]);
  const { body, template, count } = markup(random, layouts);
  const someElement = () => `(document.getElementById("e${random.below(count)}") ?? document.createElement("i"))`;
  const action = () => expand(random.pick(ACTIONS), random).replaceAll("d\\69s", "dis").replaceAll("$", someElement);
  const steps = Array.from({ length: PRESSES }, () => `() => { ${action()}; }`);
  const script = `const steps = [${steps.join(",\n")}];\naddEventListener("keydown", () => steps.shift()());`;
  const [css, isLinked] = [sheet(random, layouts), random.chance(0.3)];
  const place = random.pick(["head", "body", "body"]);
  const scripts = `${random.pick(["", "<script>console.log(1)</script>"])}<script${random.pick(["", " type=module"])}>${script}</script>`;
  const page = `${random.chance(0.8) ? "<!doctype html>" : ""}
<html>
<head>
  <meta charset=utf-8>
  <title> A  Page </title>
  ${isLinked ? "<link rel=stylesheet href=main.css>" : `<style>${css}</style>`}
  <template id=stamp>${template}</template>${place === "head" ? scripts : ""}
</head>
<body>${body}${place === "head" ? "" : scripts}
</body>
</html>
`;
  const files = { "index.html": page, ...(isLinked && { "main.css": css }) };
  return random.chance(0.3) ? respell(files, random) : files;
}
