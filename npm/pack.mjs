// Makes this machine's two tarballs: the wrapper, and the package that holds the binary.
//
//   node npm/pack.mjs [--binary FILE] [--out FOLDER] [--for-registry]
//
// Without --binary it makes a release build first. Only with --for-registry does the wrapper depend on the platforms'
// packages: an install from tarballs must never ask a registry for those names.
import { execFileSync, execSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const PLATFORMS = ["linux", "darwin", "win32"].flatMap((system) => [`${system}-x64`, `${system}-arm64`]);

const root = join(import.meta.dirname, "..");
const { values } = parseArgs({
  options: {
    binary: { type: "string" },
    out: { type: "string", default: join(import.meta.dirname, "dist") },
    "for-registry": { type: "boolean" },
  },
});

function releaseBuild() {
  const args = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const lines = execFileSync("cargo", args, { cwd: root, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] });
  return String(lines.trim().split("\n").map((line) => JSON.parse(line)).findLast((message) => message.executable).executable);
}

/**
 * Writes one tarball, and prints its path.
 * @param {object} manifest
 * @param {(folder: string) => void} fill adds the package's files
 */
function pack(manifest, fill) {
  const folder = mkdtempSync(join(tmpdir(), "smidge-npm-"));
  try {
    fill(folder);
    cpSync(join(root, "LICENSE"), join(folder, "LICENSE"));
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // On Windows only a shell can start npm, so no path goes on its command line.
    const name = execSync("npm pack --silent", { cwd: folder, encoding: "utf8" }).trim();
    mkdirSync(values.out, { recursive: true });
    cpSync(join(folder, name), join(values.out, name));
    console.log(resolve(values.out, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const binary = resolve(values.binary ?? releaseBuild());
const version = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim().replace("smidge ", "");
const wrapper = JSON.parse(readFileSync(join(root, "npm/smidge/package.json"), "utf8"));
const platforms = Object.fromEntries(PLATFORMS.map((platform) => [`@smidge/${platform}`, version]));

pack({ name: wrapper.name, version, ...wrapper, optionalDependencies: values["for-registry"] && platforms }, (folder) => {
  cpSync(join(root, "npm/smidge"), folder, { recursive: true });
  writeFileSync(join(folder, "smidge.schema.json"), execFileSync(binary, ["config-schema"]));
});

const { platform, arch } = process;
const description = `The binary of smidge for ${platform} on ${arch}`;
pack({ name: `@smidge/${platform}-${arch}`, version, description, license: wrapper.license, os: [platform], cpu: [arch], preferUnplugged: true }, (folder) => {
  const copy = join(folder, platform === "win32" ? "smidge.exe" : "smidge");
  cpSync(binary, copy, { dereference: true });
  chmodSync(copy, 0o755);
});
