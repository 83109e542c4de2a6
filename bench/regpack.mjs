// RegPack, the peer at 1k.
import { createRequire } from "node:module";

const { packer } = createRequire(import.meta.url)("regpack");

/**
 * The least that it makes of `text` over a grid of its factors, or else the text's own size.
 * @param {string} text
 * @param {object} options
 */
export function regPackBytes(text, options = {}) {
  const grid = [1, 2].flatMap((gain) => [0, 1].flatMap((length) => [0, 1].map((copies) => [gain, length, copies])));
  const sizes = grid.flatMap(([crushGainFactor, crushLengthFactor, crushCopiesFactor]) => {
    const factors = { crushGainFactor, crushLengthFactor, crushCopiesFactor, crushTiebreakerFactor: 1 };
    /** @type {{ result: [number, string][] }[]} */
    const methods = packer.runPacker(text, { ...factors, useES6: true, varsNotReassigned: "", ...options });
    return methods.flatMap(({ result }) => result.map(([, script]) => Buffer.byteLength(script)).filter(Boolean));
  });
  return Math.min(Buffer.byteLength(text), ...sizes);
}
