// Writes a project's scripts in another way, by seeded steps that are meant to keep their meaning.
import { parseSync } from "vite";

import { STEPS } from "./steps.mjs";

const SCRIPT_ELEMENT = /<script([^>]*)>([^]*?)<\/script>/g;
const ENDS_IN_SEMICOLON = /^(Expression|Return|Throw|Break|Continue)Statement$|^VariableDeclaration$/;
/** No step applies within these: their parts are not plain values. */
const OPAQUE = /Pattern$|^(ChainExpression|UpdateExpression|TSEnumDeclaration|ImportDeclaration)$/;

function parse(text, { isModule, isTypeScript }) {
  const { program, errors } = parseSync(isTypeScript ? "a.ts" : "a.js", text, { sourceType: isModule ? "module" : "script" });
  return errors.length ? undefined : program;
}

function* sitesIn(parent, isOpaque = () => false) {
  for (const [role, value] of Object.entries(parent)) {
    for (const node of [value].flat().filter((it) => typeof it?.type === "string")) {
      yield { node, parent, role };
      if (!isOpaque(node)) yield* sitesIn(node, isOpaque);
    }
  }
}

const namesIn = (node) => [...sitesIn({ node })].flatMap(({ node }) => (node.type === "Identifier" ? [node.name] : []));
const declaredIn = (node) => [...sitesIn({ node })].flatMap(({ node, role }) => (role === "id" || role === "params" ? namesIn(node) : []));

function edited(text, edits) {
  const backwards = edits.toSorted((a, b) => b.start - a.start);
  return backwards.reduce((whole, { start, end, text }) => whole.slice(0, start) + text + whole.slice(end), text);
}

/** So that a statement may start with a bracket. */
function withSemicolons(text, program) {
  const isOpen = ({ node, parent, role }) =>
    ENDS_IN_SEMICOLON.test(node.type) && text[node.end - 1] !== ";" && !(parent.type.startsWith("For") && role !== "body");
  return edited(text, [...sitesIn(program)].filter(isOpen).map(({ node: { end } }) => ({ start: end, end, text: ";" })));
}

/** Applies a step at some of the places where it can be, and at one at least. */
function applyStep(step, text, program, { random, declare }) {
  const script = { declared: new Set(declaredIn(program)) };
  const sites = [...sitesIn(program, (node) => OPAQUE.test(node.type))].filter((site) => step.applies(site, script));
  const source = (node) => text.slice(node.start, node.end);
  const edits = [];
  for (const { node } of random.shuffled(sites).slice(0, 1 + random.below(Math.min(sites.length, 6)))) {
    if (edits.some(({ start, end }) => start < node.end && node.start < end)) continue;
    const code = (part) => (part.type === "Literal" ? `(${source(part)})` : source(part));
    const form = random.pick(step.forms(node, { code, declare }))();
    edits.push({ start: node.start, end: node.end, text: node.type.endsWith("Statement") ? form : `(${form})` });
  }
  return edited(text, edits);
}

/** Gives the new text, and the helpers that it needs. */
function respellScript(original, goal, random, newName) {
  const helpers = [];
  let text = withSemicolons(original, parse(original, goal));
  for (let left = 1 + random.below(4), tries = 0; left && tries < 30; tries++) {
    const added = [];
    const declare = (helper) => {
      const name = newName();
      added.push({ name, text: helper.replaceAll(/(?<=^|\s|\*)\$(?=[\s;(])/g, name) });
      return name;
    };
    const next = applyStep(random.pick(Object.values(STEPS)), text, parse(text, goal), { random, declare });
    if (next === text || !parse(next, goal)) continue;
    [text, left] = [next, left - 1];
    helpers.push(...added);
  }
  return { text, helpers };
}

function afterDirectives(text, goal, addition) {
  const end = parse(text, goal).body.findLast((statement) => statement.directive)?.end ?? 0;
  return `${text.slice(0, end)}\n${addition}\n${text.slice(end)}`;
}

/** Cuts a classic script in two, where the first half needs nothing of the second. */
function split(text, goal, random) {
  const { body } = parse(text, goal);
  const directives = body.filter((it) => it.directive).map((it) => text.slice(it.start, it.end));
  const isCut = (at) => {
    const later = new Set(body.slice(at).flatMap(declaredIn));
    return at > directives.length && !body.slice(0, at).flatMap(namesIn).some((name) => later.has(name));
  };
  const at = body[random.pick([...body.keys()].filter(isCut))]?.start;
  return at ? [text.slice(0, at), directives.join("") + text.slice(at)] : [text];
}

/** `files` maps paths to texts. Its page is index.html, and all its scripts lie beside that. */
export function respell(files, random) {
  const result = { ...files };
  let count = 0;
  const newName = () => `${random.pick(["helper", "Tool", "_kit", "onward"])}${++count}`;
  const addFile = (text, folder = "") => {
    const name = `part${++count}.js`;
    result[folder + name] = text;
    return name;
  };

  /** Gives the script as one text or, if it is classic and `maySplit`, as several that run in turn. */
  function pieces(original, goal, maySplit, folder) {
    const { text, helpers } = respellScript(original.replace(/^\ufeff/, ""), goal, random, newName);
    const declarations = helpers.map((helper) => helper.text).join("\n");
    const isApart = helpers.length > 0 && random.chance(0.35);
    if (goal.isModule && isApart) {
      const names = helpers.map((helper) => helper.name).join(", ");
      return [`import { ${names} } from "./${addFile(`${declarations}\nexport { ${names} };`, folder)}";\n${text}`];
    }
    if (goal.isModule || !maySplit) return [afterDirectives(text, goal, declarations)];
    const parts = isApart ? [declarations, text] : [afterDirectives(text, goal, declarations)];
    return random.chance(0.35) ? [...parts.slice(0, -1), ...split(parts.at(-1), goal, random)] : parts;
  }

  const classic = new Set();
  result["index.html"] = files["index.html"].replace(SCRIPT_ELEMENT, (element, attributes, contents) => {
    const [type, source] = ["type", "src"].map((name) => attributes.match(`${name}=["']?([^\\s"']+)`)?.[1]);
    const isModule = type === "module";
    if ((type && !isModule) || attributes.includes("language=") || (source && contents) || (source && (isModule || !(source in files)))) return element;
    if (source) classic.add(source);
    if (source?.endsWith(".ts")) return element;
    const isPlain = /^( src=\S+)?$/.test(attributes);
    const texts = pieces(source ? files[source] : contents, { isModule }, isPlain);
    if (source && !isPlain) {
      result[source] = texts[0];
      return element;
    }
    const rest = isPlain ? "" : attributes;
    const inFile = () => source || ((isPlain || isModule) && random.chance(0.25));
    return texts.map((text) => (inFile() ? `<script${rest} src=${addFile(text)}></script>` : `<script${rest}>${text}</script>`)).join("");
  });
  for (const name of Object.keys(files).filter((name) => /\.[jt]s$/.test(name) && !classic.has(name))) {
    [result[name]] = pieces(files[name], { isModule: true, isTypeScript: name.endsWith(".ts") }, false, name.replace(/[^/]*$/, ""));
  }
  return result;
}
