declare const enum Key { Left = 37, Right = 39 }
const step = (code: number) => (code == Key.Left ? -1 : code == Key.Right ? 1 : 0);
console.log(step(37), step(39));
