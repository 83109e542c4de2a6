import { mnemonicOf, operandOf, UNOFFICIAL } from "./opcodes";

export const BANK_BYTES = 0x4000;

const hex = (value: number, digits: number): string => (value + 4 * BANK_BYTES).toString(16).slice(-digits);

/** A line for each instruction in the first `length` bytes: its address, its bytes, and its assembly. */
export function disassemble(program: Uint8Array, length: number): string {
  let listing = "";
  for (let offset = 0; offset < length; ) {
    // The last bank is at $c000, and the others take turns at $8000.
    const address = (offset % BANK_BYTES) + (offset < length - BANK_BYTES ? 2 : 3) * BANK_BYTES;
    const opcode = program[offset];
    let mnemonic = mnemonicOf(opcode);
    let operand = operandOf(opcode);
    let size = operand.match("h") ? 3 : operand ? 2 : 1;
    if (mnemonic == UNOFFICIAL || (offset % BANK_BYTES) + size > BANK_BYTES) {
      mnemonic = UNOFFICIAL;
      operand = "";
      size = 1;
    }

    const low = size > 1 ? hex(program[offset + 1], 2) : "";
    const high = size > 2 ? hex(program[offset + 2], 2) : "";
    // A branch goes up to 128 bytes either way from the next instruction.
    const target = hex(address + (program[offset + 1] ^ 128) - 126, 4);
    operand = operand.replace("l", low).replace("h", high).replace("r", target);
    listing += `${hex(address, 4)}  ${hex(opcode, 2)} ${low} ${high}\t${mnemonic} ${operand}\n`;
    offset += size;
  }
  return listing;
}
