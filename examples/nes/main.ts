// An iNES file is a 16-byte header, perhaps a 512-byte trainer, the program, and then the tiles.
import { BANK_BYTES, disassemble } from "./disassemble";
import { drawTiles } from "./tiles";

/** The file's first four bytes: "NES" and a Ctrl-Z. */
const SIGNATURE = "78,69,83,26";
const enum Header {
  ProgramBanks = 4,
  TileBanks = 5,
  Flags = 6,
}
const HAS_TRAINER = 4;

file.oninput = async () => {
  // There is no file if the dialog was cancelled.
  for (const chosen of file.files!) {
    const rom = await chosen.bytes();
    const contents = rom.slice(rom[Header.Flags] & HAS_TRAINER ? 16 + 512 : 16);
    const programBytes = rom[Header.ProgramBanks] * BANK_BYTES;
    // A bank of tiles is half as long. If the header itself is cut short, this is NaN.
    const isWhole = contents.length >= programBytes + (rom[Header.TileBanks] * BANK_BYTES) / 2;
    if (rom.slice(0, 4).join() != SIGNATURE || !isWhole) return alert("Not a whole NES ROM");
    text.textContent = disassemble(contents, programBytes);
    // A cartridge without tile banks keeps its tiles somewhere in the program.
    drawTiles(contents.slice(rom[Header.TileBanks] && programBytes));
  }
};
