// Turns what was pasted, chosen or dropped into a project's files.

/**
 * @typedef {object} Input
 * @property {string} folder The name of the folder that the command runs in.
 * @property {Map<string, Blob>} files By their paths from that folder.
 */

const LOOSE_FILES_FOLDER = "game";
const REPOSITORY = ".git";
/** The command would set these aside, and say so, though the user's own files are never touched. */
const EARLIER_OUTPUT = /^dist\/[^/]*\.(zip|p8|p8\.png)$/;

/** The first that matches names a pasted text. Anything else is JavaScript. @type {[RegExp, string][]} */
const SIGNS = [
  [/^\s*pico-8 cartridge/, "cart.p8"],
  [/^\s*<[!a-z]/i, "index.html"],
  [/^[^`"']*\bvoid\s+main(Image)?\s*\([^)]*\)\s*\{|^\s*#version /, "shader.glsl"],
  [/^function _(init|update|update60|draw)\(\)(?!\s*\{)/m, "cart.lua"],
];

/**
 * @param {string} text
 * @param {string} name empty if it is to be guessed
 * @returns {Input}
 */
export function fromText(text, name) {
  const path = name || (SIGNS.find(([sign]) => sign.test(text))?.[1] ?? "main.js");
  return { folder: LOOSE_FILES_FOLDER, files: new Map([[path, new Blob([text])]]) };
}

/**
 * @param {[string, Blob][]} found each with a path that starts with the folder that was given, if one was
 * @returns {Input}
 */
function fromPaths(found) {
  const top = found[0]?.[0].split("/")[0];
  const isOneFolder = top !== undefined && found.every(([path]) => path.startsWith(`${top}/`));
  const files = new Map(found.map(([path, file]) => [isOneFolder ? path.slice(top.length + 1) : path, file]));
  for (const path of files.keys()) {
    if (EARLIER_OUTPUT.test(path) || path.split("/").includes(REPOSITORY)) files.delete(path);
  }
  return { folder: isOneFolder ? top : LOOSE_FILES_FOLDER, files };
}

/** @param {Iterable<File>} files */
export const fromFiles = (files) => fromPaths([...files].map((file) => [file.webkitRelativePath || file.name, file]));

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, Blob][]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  if (entry.name === REPOSITORY) return [];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const children = [];
  // A reader gives a hundred entries at a time, and then none.
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) break;
    children.push(...batch);
  }
  return (await Promise.all(children.map(filesUnder))).flat();
}

/** @param {DataTransfer} transfer */
export async function fromDrop(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return fromFiles(transfer.files);
  return fromPaths((await Promise.all(entries.map(filesUnder))).flat());
}
