// The file system that the command sees: the user's files, and what it writes, all in memory.
import { Directory, File, PreopenDirectory, wasi } from "@bjorn3/browser_wasi_shim";

/** @type {new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer }} */
const FileReaderSync = Reflect.get(globalThis, "FileReaderSync");

/** Read when it is first opened, since a build needs little of a `node_modules`. */
class UsersFile extends File {
  /**
   * @param {string} path
   * @param {Blob} blob
   */
  constructor(path, blob) {
    super([]);
    this.path = path;
    this.blob = blob;
  }

  get size() {
    return BigInt(this.blob.size);
  }

  /** @type {File["path_open"]} */
  path_open(...how) {
    try {
      if (this.data.length === 0) this.data = new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob));
    } catch (cause) {
      throw new Error(`cannot read ${this.path}, which may have changed; choose or drop it again`, { cause });
    }
    return super.path_open(...how);
  }
}

export class Disk extends PreopenDirectory {
  /** @param {import("./input.js").Input} input */
  constructor({ folder, files }) {
    super("/", new Map());
    this.project = subfolder(this.dir, folder);
    for (const [path, blob] of files) {
      const parts = path.split("/");
      parts.slice(0, -1).reduce(subfolder, this.project).contents.set(parts[parts.length - 1], new UsersFile(path, blob));
    }
  }

  /**
   * `realpath` expects to be told that a file is no link.
   * @param {string} path
   */
  path_readlink(path) {
    return { ret: this.path_lookup(path, 0).ret || wasi.ERRNO_INVAL, data: null };
  }

  /** @param {string} path absolute */
  text(path) {
    const file = this.path_lookup(path.slice(1), 0).inode_obj;
    return file instanceof File ? new TextDecoder().decode(file.data) : undefined;
  }

  /**
   * What the command has written into the project, but for its hidden records.
   * @returns {{ path: string, data: Uint8Array }[]}
   */
  written(folder = this.project, prefix = "") {
    return [...folder.contents].flatMap(([name, entry]) => {
      if (name.startsWith(".") || entry instanceof UsersFile) return [];
      if (entry instanceof Directory) return this.written(entry, `${prefix}${name}/`);
      return entry instanceof File ? [{ path: prefix + name, data: entry.data }] : [];
    });
  }
}

/**
 * @param {Directory} parent
 * @param {string} name
 */
function subfolder(parent, name) {
  const known = parent.contents.get(name);
  if (known instanceof Directory) return known;
  const made = new Directory([]);
  parent.contents.set(name, made);
  return made;
}
