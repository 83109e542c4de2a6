// A tile is 8x8 pixels of two bits: eight rows of low bits, a byte each, and then eight rows of high bits.

const TILE_BYTES = 16;
const TILES_ACROSS = 16;
const ZOOM = 3;

export function drawTiles(tiles: Uint8Array): void {
  const height = tiles.length / ((TILE_BYTES * TILES_ACROSS) / 8);
  const context = canvas.getContext("2d")!;
  canvas.height = height * ZOOM;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < TILES_ACROSS * 8; x++) {
      const row = ((y >> 3) * TILES_ACROSS + (x >> 3)) * TILE_BYTES + (y % 8);
      const bit = 7 - (x % 8);
      const shade = ((tiles[row] >> bit) % 2) + ((tiles[row + 8] >> bit) % 2) * 2;
      // A ROM holds no colours, so these are ours: from night blue to pale yellow.
      context.fillStyle = `hsl(${shade * 60 + 240} 60 ${shade * 25 + 12})`;
      context.fillRect(x * ZOOM, y * ZOOM, ZOOM, ZOOM);
    }
  }
}
