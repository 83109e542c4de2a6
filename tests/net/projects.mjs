// Projects as maps from path to contents: writing them, building them, and unpacking the result.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { inflateRawSync } from "node:zlib";

export const root = join(import.meta.dirname, "../..");
export const debugBinary = join(root, "target/debug/smidge");

export function writeFiles(folder, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

function unzip(zip) {
  const files = {};
  const end = zip.lastIndexOf("PK\x05\x06");
  for (let left = zip.readUInt16LE(end + 10), at = zip.readUInt32LE(end + 16); left--; ) {
    const [nameLength, header] = [zip.readUInt16LE(at + 28), zip.readUInt32LE(at + 42)];
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const data = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    files[zip.toString("utf8", at + 46, at + 46 + nameLength)] = zip.readUInt16LE(at + 10) ? inflateRawSync(data) : data;
    at += 46 + nameLength + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return files;
}

/** Builds `folder`/source, and unpacks the zip into `folder`/built. Gives the page, or else smidge's error. */
export async function build(smidge, folder, effort) {
  const zip = join(folder, "game.zip");
  try {
    await promisify(execFile)(smidge, ["build", join(folder, "source"), "-o", zip, "--effort", effort]);
  } catch (error) {
    return { error: error.stderr || error.message };
  }
  const files = unzip(readFileSync(zip));
  writeFiles(join(folder, "built"), files);
  return { page: files["index.html"].toString() };
}
