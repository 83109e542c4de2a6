// The bits of a 6502 opcode are aaabbbcc. Mostly, cc is a family of instructions, aaa picks one of the family, and bbb
// is how it finds its operand. So the low five bits, which we call the form, settle the operand with few exceptions.

export const BANK_BYTES = 0x4000;

const UNOFFICIAL = "???";
const NOTHING = "????????????????????????";
const ARITHMETIC = "oraandeoradcstaldacmpsbc";
const SHIFTS = "aslrollsrrorstxldxdecinc";

/** Three letters for each opcode: a row for each cc and bbb, with aaa along it. Family 3 has no official opcodes. */
const MNEMONICS =
  // Family 0: control, and the Y register.
  "brkjsrrtirts???ldycpycpx" + // implied, or #$12
  "???bit??????styldycpycpx" + // $12
  "phpplpphapladeytayinyinx" + // implied
  "???bitjmpjmpstyldycpycpx" + // $1234
  "bplbmibvcbvsbccbcsbnebeq" + // a branch
  "????????????styldy??????" + // $12,x
  "clcseccliseityaclvcldsed" + // implied
  "???????????????ldy??????" + // $1234,x
  // Family 1: the accumulator.
  ARITHMETIC + // ($12,x)
  ARITHMETIC + // $12
  "oraandeoradc???ldacmpsbc" + // #$12
  ARITHMETIC + // $1234
  ARITHMETIC + // ($12),y
  ARITHMETIC + // $12,x
  ARITHMETIC + // $1234,y
  ARITHMETIC + // $1234,x
  // Family 2: shifts, and the X register.
  "???????????????ldx??????" + // #$12
  SHIFTS + // $12
  "aslrollsrrortxataxdexnop" + // implied
  SHIFTS + // $1234
  NOTHING +
  SHIFTS + // $12,x
  "????????????txstsx??????" + // implied
  "aslrollsrror???ldxdecinc"; // $1234,x

const enum Form {
  IndexedIndirect = 1,
  Immediate = 9,
  Branch = 16,
  IndirectIndexed = 17,
  AbsoluteY = 25,
}
const JSR = 0x20;
const JMP_INDIRECT = 0x6c;

const hex = (value: number, digits: number): string => (value + 0x10000).toString(16).slice(-digits);

/** A line for each instruction in the first `length` bytes: its address, its bytes, and its assembly. */
export function disassemble(program: Uint8Array, length: number): string {
  let listing = "";
  for (let offset = 0; offset < length; ) {
    // The last bank is at $c000, and the others take turns at $8000.
    const address = (offset % BANK_BYTES) + (offset < length - BANK_BYTES ? 2 : 3) * BANK_BYTES;
    const opcode = program[offset];
    const form = opcode % 32;

    // The forms that end in 11xx take an address. Those in 10x0 take nothing, as do `brk`, `rti` and `rts`.
    let size = opcode == JSR || form == Form.AbsoluteY || form % 16 > 11 ? 3 : (opcode & 13) == 8 || (!form && opcode < 128) ? 1 : 2;
    let mnemonic = MNEMONICS.match(/.../g)![(opcode % 4) * 64 + (form >> 2) * 8 + (opcode >> 5)];
    if (!mnemonic || mnemonic == UNOFFICIAL || offset + size > length) {
      mnemonic = UNOFFICIAL;
      size = 1;
    }

    const low = size > 1 ? hex(program[offset + 1], 2) : "";
    const high = size > 2 ? hex(program[offset + 2], 2) : "";
    const value = `$${high}${low}`;
    // `ldx` and `stx` index by Y where the others index by X.
    const index = form == Form.AbsoluteY || mnemonic[2] == "x" ? "y" : "x";
    const target = address + 2 + (program[offset + 1] ^ 128) - 128;
    const operand =
      size < 2 ? ""
      : opcode == JMP_INDIRECT ? `(${value})`
      : form == Form.IndexedIndirect ? `(${value},x)`
      : form == Form.IndirectIndexed ? `(${value}),y`
      : form == Form.Branch ? `$${hex(target, 4)}`
      : form > Form.Branch ? `${value},${index}`
      : form == Form.Immediate || (form < 3 && size < 3) ? `#${value}`
      : value;

    listing += `${hex(address, 4)}  ${hex(opcode, 2)} ${low} ${high}\t${mnemonic} ${operand}\n`;
    offset += size;
  }
  return listing;
}
