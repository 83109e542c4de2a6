// Writes the property names that browsers own, with what each may hold, give and take.
// Web IDL has the types; TypeScript's libraries add the language's own names, and terser's list the unstandardised.
// The letters are those of `Traits` in crates/smidge-js/src/platform/browser.rs.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
/** @type {any} This folder's TypeScript 5, whose compiler API the repository's newer one lacks. */
const ts = require('typescript');
const OUTPUT = join(import.meta.dirname, '../../crates/smidge-js/src/platform/browser_names.txt');
const UNTYPED = 'ofOli';
const NAMES_PER_LINE = 8;
/** Their keys are the page's own data, not members. */
const RECORDS = new Set(['any', 'object', 'record', 'DOMStringMap', 'Storage']);
/** The analysis trusts nothing that comes from these, so their `get`, `add` and `value` need not spoil everyone's. */
const DISTRUSTED = /^(IndexedDB|wasm-.*|webnn|observable|console)$/;
/** Their standards say `any` for what is a dictionary or a number. */
const TAKE_OPTIONS = new Set(['getContext', 'toDataURL', 'toBlob']);
/** The HTML standard names these in its prose alone. */
const CUSTOM_ELEMENT_HOOKS = ['observedAttributes', 'formAssociated', 'disabledFeatures'].concat(
  'connected disconnected connectedMove adopted attributeChanged formAssociated formDisabled formReset formStateRestore'
    .split(' ')
    .map(event => `${event}Callback`),
);
const NUMBERS = /^(undefined|boolean|byte|octet|bigint|(unsigned |unrestricted )?(short|long|long long|float|double))$/;

/** @type {Map<string, Set<string>>} */
const traits = new Map();

/**
 * @param {string | undefined} name
 * @param {Iterable<string>} letters
 */
function add(name, letters) {
  if (name && /^[A-Za-z_$][\w$]*$/.test(name)) traits.set(name, new Set([...(traits.get(name) ?? []), ...letters]));
}

/** @type {[string, any[]][]} */
const standards = Object.entries(await require('@webref/idl').parseAll());
const definitions = standards.flatMap(([, it]) => it);
const distrusted = new Set(standards.flatMap(([name, it]) => (DISTRUSTED.test(name) ? it : [])));
const byName = new Map(definitions.map(definition => [definition.name, definition]));

/**
 * The simple types in a type, each as `number`, `string`, `record`, `own` (made by the caller), `callback` or `platform`.
 * @param {any} type
 * @returns {string[]}
 */
function sortsOf(type) {
  if (RECORDS.has(type.generic || type.idlType)) return ['record'];
  if (Array.isArray(type.idlType)) return [...(type.generic ? ['own'] : []), ...type.idlType.flatMap(sortsOf)];
  const definition = byName.get(type.idlType);
  if (definition?.type === 'typedef') return sortsOf(definition.idlType);
  if (NUMBERS.test(type.idlType)) return ['number'];
  if (definition?.type === 'enum' || (!definition && type.idlType.endsWith('String'))) return ['string'];
  if (definition?.type.startsWith('callback')) return ['own', 'callback'];
  return definition?.type === 'dictionary' ? ['own'] : ['platform'];
}

/**
 * @param {any} type
 * @param {Record<string, string>} letters
 */
const lettersOf = (type, letters) => sortsOf(type).map(sort => letters[sort] ?? '').join('');

/** @param {any} operation */
function takes({ name, arguments: parameters }) {
  if (TAKE_OPTIONS.has(name)) return 'l';
  /** @param {any} parameter */
  const letters = ({ idlType }) => (idlType.idlType === 'any' ? 'xk' : lettersOf(idlType, { own: 'l', record: 'x' }));
  return parameters.map(letters).join('');
}

for (const name of CUSTOM_ELEMENT_HOOKS) add(name, 'ic');

const windowParts = new Set(['Window', 'EventTarget']);
for (const { type, target, includes } of definitions) if (type === 'includes' && target === 'Window') windowParts.add(includes);

for (const definition of definitions) {
  const global = windowParts.has(definition.name) ? 'g' : '';
  const factories = definition.extAttrs.filter((/** @type {any} */ it) => it.name === 'LegacyFactoryFunction');
  for (const factory of factories) add(factory.rhs.value, 'gfO');
  if (definition.type === 'interface') add(definition.name, 'gfO');
  if (definition.type === 'namespace') add(definition.name, 'go');
  for (const member of definition.members ?? []) {
    if (distrusted.has(definition)) {
      add(member.name, '');
    } else if (definition.type === 'callback interface') {
      add(member.name, 'ic');
    } else if (member.type === 'constructor') {
      add(definition.name, takes(member));
    } else if (member.type === 'operation' && member.name) {
      const gives = lettersOf(member.idlType, { string: 'S', own: 'O', platform: 'O', record: 'D' });
      add(member.name, `f${global}${gives}${takes(member)}`);
    } else if (member.name) {
      add(member.name, global + lettersOf(member.idlType, { string: 's', own: 'o', platform: 'o', record: 'd' }));
      if (member.type === 'field') add(member.name, `i${lettersOf(member.idlType, { record: 'm', callback: 'c' })}`);
      if (member.type === 'attribute' && !member.readonly) add(member.name, lettersOf(member.idlType, { own: 'w', record: 'w' }));
    }
  }
}

/**
 * @param {RegExp} files
 * @param {(node: any, name: string) => void} look
 */
function readLibraries(files, look) {
  const folder = dirname(require.resolve('typescript'));
  /** @param {any} node */
  const visit = node => {
    if (node.name?.text && !ts.isParameter(node) && !ts.isTypeParameterDeclaration(node)) look(node, node.name.text);
    ts.forEachChild(node, visit);
  };
  for (const file of readdirSync(folder).filter(name => files.test(name))) {
    visit(ts.createSourceFile(file, readFileSync(join(folder, file), 'utf8'), ts.ScriptTarget.Latest, true));
  }
}

/** @param {any} node */
const isGlobal = node => ts.isSourceFile(ts.isVariableDeclaration(node) ? node.parent.parent.parent : node.parent);
/** @param {any} node */
const isValue = node => !ts.isInterfaceDeclaration(node) && !ts.isTypeAliasDeclaration(node);

readLibraries(/^lib\.es.*\.d\.ts$/, (node, name) => {
  if (!isValue(node)) return;
  const isNumber = [ts.SyntaxKind.NumberKeyword, ts.SyntaxKind.BooleanKeyword].includes(node.type?.kind);
  if (ts.isPropertySignature(node)) add(name, isNumber ? 'i' : 'io');
  else add(name, (isNumber ? 'fl' : 'fOl') + (isGlobal(node) ? 'g' : ''));
});
readLibraries(/^lib\.(dom|webworker).*\.d\.ts$/, (node, name) => {
  if (isValue(node) && !traits.has(name)) add(name, node.type?.kind === ts.SyntaxKind.StringKeyword ? 'si' : UNTYPED);
});
const terserList = readFileSync(join(dirname(require.resolve('terser')), '../tools/domprops.js'), 'utf8');
for (const [, name] of terserList.matchAll(/"(.+)"/g)) if (!traits.has(name)) add(name, UNTYPED);

/** @type {Map<string, string[]>} */
const groups = new Map();
for (const name of [...traits.keys()].toSorted()) {
  const letters = [...(traits.get(name) ?? [])].toSorted().join('') || '-';
  groups.set(letters, [...(groups.get(letters) ?? []), name]);
}
const lines = ['# Written by tools/browser-names. Each line has traits, then the names that have them.'];
for (const letters of [...groups.keys()].toSorted()) {
  const names = groups.get(letters) ?? [];
  while (names.length > 0) lines.push([letters, ...names.splice(0, NAMES_PER_LINE)].join(' '));
}
writeFileSync(OUTPUT, `${lines.join('\n')}\n`);
