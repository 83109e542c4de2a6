// Assembles ROMs with cc65, opens them in the viewer, and compares its listing with da65's and its tiles with their art.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { withDemo } from "./browser.mjs";

const BANK = 0x4000;
const TILES_IN_BANK = 512;

let seed = 1;
const random = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 16) % limit;
const list = (length, item) => Array.from({ length }, (_, index) => item(index));

/** Eight rows of eight digits. */
const randomTile = () => list(8, () => list(8, () => random(4)).join(""));

const MACROS = `
.macro plane bit, row
  .local bits
  bits .set 0
  .repeat 8, column
    bits .set bits << 1 | .strat(row, column) >> bit & 1
  .endrepeat
  .byte bits
.endmacro`;
const tileSource = (rows) => [0, 1].flatMap((bit) => rows.map((row) => `plane ${bit}, "${row}"`)).join("\n");

/** A loop, each of the 256 opcodes with operands that are harmless as opcodes, noise, and an instruction cut short. */
const bankSource = () => `
.scope
start: ldx #0
copy:  lda $0300,x
       sta ($10),y
       inx
       bne copy
       beq done
       jsr $c000
done:  jmp ($fffc)
.repeat 256, opcode
  .byte opcode, $e8, $18
.endrepeat
${list(3000, () => `.byte ${random(256)}`).join("\n")}
.res ${BANK} - 1 - (* - start), $ea
.byte $ad
.endscope`;

function assemble(name, { banks, tiles = [], flags = 0 }) {
  const source = [
    MACROS,
    `.byte "NES", $1a, ${banks}, ${tiles.length / TILES_IN_BANK}, ${flags}`,
    ".res 9",
    flags & 4 ? ".res 512, $a9" : "",
    ...list(banks, bankSource),
    ...tiles.map(tileSource),
  ];
  writeFileSync(`${name}.s`, source.join("\n") + "\n");
  writeFileSync("rom.cfg", "MEMORY { ROM: start = 0, size = $100000, file = %O; } SEGMENTS { CODE: load = ROM; }");
  execFileSync("ca65", [`${name}.s`]);
  execFileSync("ld65", ["-C", "rom.cfg", "-o", `${name}.nes`, `${name}.o`]);
  const start = flags & 4 ? 528 : 16;
  return readFileSync(`${name}.nes`).subarray(start, start + banks * BANK);
}

/** da65's listing of a bank, in the viewer's spelling. */
function da65(bank, address) {
  writeFileSync("bank.bin", bank);
  // Unless told that all is code, it takes an instruction for data when another one points into it.
  writeFileSync("bank.info", `GLOBAL { STARTADDR ${address}; }; RANGE { START ${address}; END ${address + BANK - 1}; TYPE Code; };`);
  execFileSync("da65", ["--cpu", "6502", "--comments", "4", "--info", "bank.info", "-o", "bank.s", "bank.bin"]);
  const lines = readFileSync("bank.s", "utf8").toLowerCase().matchAll(/^(?:l\w{4}:)? +(\S+) *(\S*) +; (\w{4})((?: \w\w)+) /gm);
  return Array.from(lines, ([, mnemonic, operand, at, bytes]) => {
    if (mnemonic === ".byte") return `${at}${bytes} ???`;
    const digits = bytes.length === 9 || /^b(pl|mi|vc|vs|cc|cs|ne|eq)/.test(mnemonic) ? 4 : 2;
    const number = (_, value) => `$${value.padStart(4, "0").slice(-digits)}`;
    const plain = operand.replace(/^a(:|$)/, "").replace(/[l$](\w+)/, number);
    return `${at}${bytes} ${mnemonic} ${plain}`.trim();
  });
}

/** The canvas as tiles, sixteen across, with its colours numbered from dark to light. */
const shownTiles = (page) =>
  page.locator("canvas").evaluate((canvas) => {
    const { data, width, height } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const zoom = width / 128;
    const light = (x, y) => data.subarray((y * width + x) * zoom * 4).slice(0, 3).reduce((sum, it) => sum + it, 0);
    const rows = Array.from({ length: height / zoom }, (_, y) => Array.from({ length: 128 }, (_, x) => light(x, y)));
    const shades = [...new Set(rows.flat())].sort((one, other) => one - other);
    return Array.from({ length: rows.length * 2 }, (_, tile) =>
      rows
        .slice((tile >> 4) * 8, (tile >> 4) * 8 + 8)
        .map((row) => row.slice((tile % 16) * 8, (tile % 16) * 8 + 8).map((it) => shades.indexOf(it)).join("")),
    );
  });

await withDemo(async (page) => {
  const roms = {
    small: { banks: 1, tiles: list(TILES_IN_BANK, randomTile) },
    trained: { banks: 2, tiles: list(2 * TILES_IN_BANK, randomTile), flags: 4 },
    banked: { banks: 3, flags: 0x20 },
  };
  for (const [name, rom] of Object.entries(roms)) {
    const program = assemble(name, rom);
    const before = await page.textContent("#text");
    await page.setInputFiles("input", `${name}.nes`);
    await page.waitForFunction((old) => document.querySelector("#text").textContent !== old, before);

    const shown = (await page.textContent("#text")).trim().split("\n").map((line) => line.trim().replace(/\s+/g, " "));
    const address = (bank) => (bank === rom.banks - 1 ? 0xc000 : 0x8000);
    const expected = list(rom.banks, (bank) => da65(program.subarray(bank * BANK, (bank + 1) * BANK), address(bank))).flat();
    expected.forEach((line, index) => assert.equal(shown[index], line));
    assert.equal(shown.length, expected.length);
    const official = shown.filter((line) => !line.endsWith("???")).map((line) => line.split(" ")[1]);
    assert.equal(new Set(official).size, 151);

    const tiles = await shownTiles(page);
    if (rom.tiles) assert.deepEqual(tiles, rom.tiles);
    // Without tile banks the program is drawn. It ends in `nop`, which is 11101010 in both planes.
    else assert.deepEqual([tiles.length, tiles.at(-2)], [program.length / 16, list(8, () => "33303030")]);
  }

  const listing = await page.textContent("#text");
  await page.setInputFiles("input", []);
  const whole = readFileSync("small.nes");
  // No ROM at all; then one that ends in its header, its program, and its tiles.
  for (const buffer of [readFileSync("small.s"), ...[4, 1000, whole.length - 1].map((length) => whole.subarray(0, length))]) {
    const refusal = page.waitForEvent("dialog").then(async (dialog) => (await dialog.dismiss(), dialog.message()));
    await page.setInputFiles("input", { name: `${buffer.length}.nes`, mimeType: "", buffer });
    assert.match(await refusal, /not a .*NES ROM/i);
  }
  assert.equal(await page.textContent("#text"), listing);
});
