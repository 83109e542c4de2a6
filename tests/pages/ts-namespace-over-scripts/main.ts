namespace Game {
  export function fall(height: number): number { stop(); return height - gravity; }
}
console.log(Game.fall(10));
