// Seeded CSS: what people write, in odd spellings, with some of it invalid.

/** Each `<name>` in a text stands for one of that entry's texts. */
const GRAMMAR = {
  _: ["", "", " ", "  ", "\n  ", "/* c */", " /**/ "],
  length: ["0", "0px", "0.0em", "-0px", "1px", "0.50em", "+2.0px", "010px", "3.25PX", "1e1px", "12", "1.0", "7%", "0%", "<calc>", "var(--size,<_>0px)"],
  calc: ["calc(<_>100% / 3 * 3 - (10px - 4px)<_>)", "calc(1px + 0px)", "calc(2px*3 + -1px)", "calc(1px+2px)", "min(<_>0px<_>,<_>5%)", "calc(0px * 2)", "clamp(1px, 2.50vw, 9px)"],
  real: ["0", "0.5", "1.0", "0.250", "00.75", "2", "1.", ".3333333", "calc(4 / 3)"],
  colour: [
    "red", "WHITE", "#ffffff", "#FF0000", "#aabbccdd", "#808080", "#12345", "ff0000", "000080", "transparent", "currentColor",
    "rgb(255,<_>0,<_>0)", "rgb(0 0 128)", "rgb(1, 2 3)", "rgb(300, 0, 0)", "rgb(10%, 20%, 30%)", "rgba(0, 0, 0, 0.5)", "rgba(9, 9, 9, 0.2381)",
    "rgba(255, 255, 255, 0)", "rgb(1 2 3 / 0.35)", "rgba(1.5, 2, 3, 1.0)", "hsl(120, 50.0%, 25%)", "var(--ink)", "oklch(0.50 0.1 200)",
    "color-mix(in oklch, white 30%, rgba(0, 0, 255, 0.5) 30%)", "rgb(from white r 0 b)",
  ],
  image: [
    "linear-gradient(<colour> 0px, <colour> 50%, <colour> 50%, <colour> 100%)", "radial-gradient(circle at 0px 0px,<_><colour>, <colour> 0)",
    "conic-gradient(<colour> 0deg 90.0deg, <colour> 0)", "-webkit-linear-gradient(left, <colour>, <colour>)", "-webkit-linear-gradient(0deg, red, blue)",
    "-webkit-gradient(linear, 0 0, 0 100%, from(<colour>), color-stop(0.50, white), to(#000000))", "url( \"data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E\" )",
  ],
  time: ["0s", "0ms", "500ms", "1000ms", "1250ms", "25ms", "0.50s", "2.0s"],
  move: ["translate(<length>,<_><length>)", "translateX(0px) scale(<real>)", "rotate(0.0deg)", "rotate(45deg)<_>translateY(<length>)", "none", "matrix(1, 0, 0, 1.0, 0, 0)"],
  family: ["'Liberation Serif'", '"serif"', "monospace", '"DejaVu Sans Mono", serif', '"inherit"', "'Font 2'", '"a  b"', "'system-ui'"],
  side: ["margin", "padding", "border-width", "border-radius", "inset"],
  paint: [
    "color:<_><colour>", "background:<_><colour>", "background: <image>", "border: <length> solid <colour>", "border-color: <colour> <colour>",
    "box-shadow: 0px 0px <length> <colour>,<_>inset 0 0 0 1px <colour>", "filter: blur(0px) drop-shadow(0px 1px <colour>)", "opacity: <real>",
    "<side>: <length> <length>", "<side>: 1px 2px 1px 2px", "<side>: 1px 1px 1px", "<side>: 0px 0 0 0 0", "<side>: 1px 2px 2px 1px", "margin: auto auto",
    "width: <length>", "inline-size: 9px", "margin-inline: 3px", "margin-left: <length>", "top: 1px", "font-size: 9px", "background-color: <colour>",
    "min-height: <length>", "line-height: <real>", "line-height: 0px", "flex: 1 0px", "flex: <real> <real> 0px", "letter-spacing: 0px",
    "z-index: 16777217", "z-index: 2.0", "order: 1.0", "columns: 2.0", "aspect-ratio: 16 / 9.0", "grid-area: 1 / 2 / 3", "counter-reset: red 16777217",
    "transform: <move>", "-webkit-transform: <move>", "-webkit-transform: scale(2); transform: scale(2)", "-ms-transform: scale(3)", "scale: <real>", "translate: <length>",
    "-webkit-border-radius: 1px 2px; border-radius: 1px 2px", "-webkit-box-sizing: border-box !important; box-sizing: border-box; box-sizing: content-box",
    "backdrop-filter: blur(2px); -webkit-backdrop-filter: blur(2px)", "font: bold 12px<_>/<_>1.50 <family>", "font-family: <family>", "font-weight: bold", "font-kerning: none",
    "animation: <time> linear <time> infinite", "animation: pulse 1000ms", "animation-name: white", "transition-delay: <time>",
    "--ink:<_><colour>", "--size: <length>", "--ink:;", "--block: { a: b; c }", "*zoom: 1", "oops", "color red", "color: 'broken\n", "c\\6f lor: #00ff00",
  ],
  layout: [
    "display: none", "display: none", "display: inline", "display: inline-block", "display: flex", "display: grid", "display: contents", "display: block",
    "DISPLAY: table-cell", "display: list-item", "display: var(--shape, inline)", "d\\69splay: inline", "all: unset", "float: left", "float: right", "position: absolute",
    "white-space: pre", "white-space: pre-line", "white-space: nowrap", "white-space-collapse: preserve", "white-space: var(--wrap, pre-wrap)",
    "list-style: inside", "text-align: right", "width: 60px", "width: max-content",
  ],
  class: ["a", "b", "c", "on"],
  tag: ["div", "p", "span", "li", "h1", "br", "td", "section", "button"],
  compound: [
    ".<class>", ".<class>", "<tag>", "<tag>.<class>", "#e3", "#e7", "[title]", '[title="x"]', "[ title ^= 'x y' ]", ":is(.a,<_>p)", ".<class>:not( .b )", ".\\61 ",
  ],
  odd: ["div:empty", "span:not(:empty)", "p:first-child", "body > :last-child", "div:nth-last-child(3)", "li:nth-child( 2n + 1 )", "[style*='color: ']", "p::nope", "a b,", "#1"],
  selector: ["<compound>", "<compound>", "<compound>", "<compound> <compound>", "<compound><_>><_><compound>", "<compound>,<_><compound>", "<compound> ~ <compound>"],
  content: ['"X"', "'\\58  Y'", "'it\\'s'", '"</b>"', "attr(title)", "counter(red)"],
  important: ["", "", "", "", "", " !important", "! IMPORTANT"],
  frames: ["from { <paint> } 50.0% { <paint> } 100% { <paint> }", "0%, to { opacity: 0.50 }", ""],
  condition: ["@media (min-width:<_>100px)", "@media print,<_>screen and (max-width: 9999px)", "@media print", "@supports (color: #ff0000)", "@supports not (x: y)", "@layer one", "@layer two"],
};

export function expand(text, random) {
  return text.replaceAll(/<(\w+)>/g, (whole, name) => (name in GRAMMAR ? expand(random.pick(GRAMMAR[name]), random) : whole));
}

/** `layouts` is the share of declarations that change the layout. */
export function declarations(random, layouts) {
  const one = () => `<_>${random.chance(layouts) ? "<layout>" : "<paint>"}<important><_>`;
  return expand(Array.from({ length: 1 + random.below(4) }, one).join(";") + random.pick(["", ";", ";;"]), random);
}

export function sheet(random, layouts) {
  const block = () => `{${declarations(random, layouts)}}`;
  const rule = () => expand("<selector><_>", random) + block();
  const twice = (text) => text + text;
  const forms = [
    () => expand(`${random.pick(["<compound>", "div"])}${random.pick(["::before", ":after", "::after"])} { content: <content> }`, random),
    () => `${expand("<condition>", random)} { ${rule()} ${rule()} }`,
    () => expand(`<selector> { <paint>; <compound> { <paint> } &:not(.a) { <paint> } <paint> }`, random),
    () => expand("<selector> { } @layer two { } @media screen { }", random),
    () => expand("@-webkit-keyframes pulse { <frames> } @keyframes pulse { <frames> } @keyframes white { <frames> }", random),
    () => twice(`${expand("<selector>", random)} BLOCK`).replaceAll("BLOCK", block),
    () => expand("<selector> BLOCK <selector> BLOCK", random).replaceAll("BLOCK", block()),
    () => expand("<odd>", random) + block(),
    () => random.pick(["}", ";", "<!--", "@nope { a }", "b { } @import 'late.css';", "// note\n"]) + rule(),
  ];
  return Array.from({ length: 2 + random.below(12) }, () => (random.chance(0.7) ? rule() : random.pick(forms)())).join("\n");
}
