console.log("waiting for the start");
export const { level } = await new Promise((start) => addEventListener("start", (event) => start(event.detail)));
export class Tile { kind = level + 1; }
export let count = 0;
for (var last of [1, 2]) count += last;
export { last };
export function describe() { return `level ${level}`; }
