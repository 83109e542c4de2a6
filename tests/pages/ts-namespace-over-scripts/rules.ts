namespace Game {
  export const gravity = 3;
  export function stop(): void { console.log("game over"); }
}
