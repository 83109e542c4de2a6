// Other ways to write a piece of code. A step says where it `applies`, and lists `forms` for such a node.
// `site` has the node, its `parent` and the `role` that it has there. `code` gives a node's text, and `declare` adds a
// helper to the top of the script and gives its name, for which `$` stands in the helper's text.

const BUILT_INS = new Set(
  `Array Blob Boolean Date Function JSON Map Math Number Object Promise Reflect Set String Symbol URL Worker console document
  addEventListener decodeURIComponent escape getComputedStyle isNaN parseInt setTimeout`.split(/\s+/),
);
const HOLDS_A_VALUE = new Set(
  `ArrayExpression.elements AssignmentExpression.right BinaryExpression.left BinaryExpression.right CallExpression.arguments
  ConditionalExpression.test ForInStatement.right ForOfStatement.right MemberExpression.object NewExpression.arguments
  Property.value ReturnStatement.argument SpreadElement.argument TemplateLiteral.expressions VariableDeclarator.init
  ArrowFunctionExpression.body LogicalExpression.left LogicalExpression.right`.split(/\s+/),
);
const NO_VALUES = /^(Super|SpreadElement|PrivateIdentifier|BlockStatement)$/;
const NAMED_BY_PLACE = /^(ArrowFunction|Function|Class)Expression$/;

const isValue = ({ node, parent, role }) =>
  HOLDS_A_VALUE.has(`${parent.type}.${role}`) &&
  !NO_VALUES.test(node.type) &&
  !(parent.type === "Property" && (parent.shorthand || parent.method || parent.kind !== "init")) &&
  !(NAMED_BY_PLACE.test(node.type) && role !== "arguments");
const isCallee = ({ role }) => role === "callee";
const isDotted = (node) =>
  node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier" && node.object.type !== "Super";
const isBuiltIn = (node, { declared }) => node.type === "Identifier" && BUILT_INS.has(node.name) && !declared.has(node.name);
const isCall = ({ node }) => node.type === "CallExpression" && node.callee.name !== "eval" && node.callee.type !== "Super";
const quoted = (text) => JSON.stringify(text).replaceAll("<", "\\x3c");
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].map(quoted);

export const STEPS = {
  aliasBuiltIn: {
    applies: (site, script) => isBuiltIn(site.node, script) && (isValue(site) || isCallee(site)),
    forms: ({ name }, { declare }) => [
      () => declare(`const $ = ${name};`),
      () => declare(`let $; $ = window.${name};`),
      () => declare(`const { ${name}: $ } = globalThis;`),
      () => `self["${name}"]`,
      () => `${declare("var $ = window;")}.${name}`,
    ],
  },
  detachStatic: {
    applies: (site, script) =>
      isCallee(site) && isDotted(site.node) && isBuiltIn(site.node.object, script) && !/document|Promise/.test(site.node.object.name),
    forms: ({ object, property }, { declare }) => [
      () => declare(`const { ${property.name}: $ } = ${object.name};`),
      () => declare(`var $ = ${object.name}.${property.name};`),
      () => declare(`const $ = (...values) => ${object.name}.${property.name}(...values);`),
    ],
  },
  computeKey: {
    applies: ({ node }) => isDotted(node),
    forms: ({ object, property: { name } }, { code, declare }) =>
      [
        () => `"${name}"`,
        () => `\`${name}\``,
        () => halves(name).join(" + "),
        () => declare(`const $ = "${name}";`),
        () => `${declare(`const $ = { key: "${name}" };`)}.key`,
        () => `${declare(`function $() { return "${name}"; }`)}()`,
      ].map((key) => () => `${code(object)}[${key()}]`),
  },
  readIndirectly: {
    applies: (site) => isDotted(site.node) && isValue(site),
    forms: ({ object, property: { name } }, { code, declare }) => [
      () => `(({ ${name}: part }) => part)(${code(object)})`,
      () => `${declare(`function $(whole) { let part; ({ ${name}: part } = whole); return part; }`)}(${code(object)})`,
      () => `${declare("const $ = (whole, key) => whole[key];")}(${code(object)}, "${name}")`,
      () => `Reflect.get(Object(${code(object)}), "${name}")`,
      () => `${code(object)}?.${name}`,
    ],
  },
  writeIndirectly: {
    applies: ({ node, parent }) => node.operator === "=" && isDotted(node.left) && parent.type === "ExpressionStatement",
    forms: ({ left, right }, { code, declare }) => {
      const [object, name, value] = [code(left.object), left.property.name, code(right)];
      return [
        () => `Object.assign(${object}, { ${name}: ${value} })`,
        () => `Reflect.set(${object}, "${name}", ${value})`,
        () => `${declare("function $(whole, key, part) { whole[key] = part; }")}(${object}, "${name}", ${value})`,
        () => `${declare("function $(whole, parts) { for (const key in parts) whole[key] = parts[key]; }")}(${object}, { ${name}: ${value} })`,
        () => `[${code(left)}] = [${value}]`,
        () => `{ part: ${code(left)} } = { part: ${value} }`,
      ];
    },
  },
  passThrough: {
    applies: isValue,
    forms: (node, { code, declare }) => [
      () => `${declare("function $(value) { return value; }")}(${code(node)})`,
      () => `${declare("const $ = (...values) => values.pop();")}(${code(node)})`,
      () => `new ${declare("class $ { held; constructor(value) { this.held = value; } }")}(${code(node)}).held`,
      () => `new ${declare("class $ { #held; constructor(value) { this.#held = value; } get out() { return this.#held; } }")}(${code(node)}).out`,
      () => `${declare("function* $(value) { yield value; }")}(${code(node)}).next().value`,
      () => `${declare("function $(value) { try { throw value; } catch (caught) { return caught; } }")}(${code(node)})`,
      () => `${declare("function $() { return arguments[0]; }")}(${code(node)})`,
      () => `[${code(node)}][0]`,
      () => `[${code(node)}].map((item) => item)[0]`,
      () => `{ ...{ held: ${code(node)} } }.held`,
      () => `new Map([[1, ${code(node)}]]).get(1)`,
      () => `Date.now() > 0 ? ${code(node)} : null`,
    ],
  },
  callFunctionIndirectly: {
    applies: (site) => isCall(site) && site.node.callee.type === "Identifier",
    forms: ({ callee: { name }, arguments: values }, { code, declare }) => {
      const list = values.map(code).join(", ");
      return [
        () => `${name}.call(undefined, ${list})`,
        () => `${name}.apply(undefined, [${list}])`,
        () => `${name}.bind(undefined, ${list})()`,
        () => `Reflect.apply(${name}, undefined, [${list}])`,
        () => `${name}(...[${list}])`,
        () => `${declare("const $ = (job, ...values) => job(...values);")}(${name}, ${list})`,
      ];
    },
  },
  callMethodIndirectly: {
    applies: (site) => isCall(site) && isDotted(site.node.callee),
    forms: ({ callee: { object, property: { name } }, arguments: values }, { code, declare }) => {
      const list = values.map(code).join(", ");
      return [
        () => `${declare("const $ = (whole, key, ...values) => whole[key](...values);")}(${code(object)}, "${name}", ${list})`,
        () => `${declare(`const $ = (whole, values) => whole.${name}.apply(whole, values);`)}(${code(object)}, [${list}])`,
        () => `${declare(`const $ = (whole) => whole.${name}.bind(whole);`)}(${code(object)})(${list})`,
        () => `${code(object)}.${name}?.(...[${list}])`,
      ];
    },
  },
  constructIndirectly: {
    applies: ({ node }) => node.type === "NewExpression",
    forms: ({ callee, arguments: values }, { code, declare }) => [
      () => `Reflect.construct(${code(callee)}, [${values.map(code)}])`,
      () => `${declare("const $ = (kind, ...values) => new kind(...values);")}(${[callee, ...values].map(code)})`,
    ],
  },
  assembleString: {
    applies: (site) => isValue(site) && site.node.type === "Literal" && typeof site.node.value === "string",
    forms: ({ value }, { declare }) => [
      () => halves(value).join(" + "),
      () => `[${halves(value)}].join("")`,
      () => `\`\${${quoted(value)}}\``,
      () => declare(`let $ = ${halves(value).join("; $ += ")};`),
      () => `${declare(`const $ = { text: ${quoted(value)} };`)}.text`,
    ],
  },
  wrapStatement: {
    applies: ({ node }) => node.type === "ExpressionStatement" && !node.directive,
    forms: (node, { code }) => [
      () => `{ (() => { ${code(node)} })(); }`,
      () => `try { ${code(node)} } finally {}`,
      () => `for (const once of [0]) { ${code(node)} }`,
      () => `{ [0].forEach(() => { ${code(node)} }); }`,
      () => `switch (Date.now() > 0) { case true: ${code(node)} }`,
    ],
  },
};
