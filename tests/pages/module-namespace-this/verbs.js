export const room = "cellar";
export function look() { return this.room; }
export const peek = function () { return (() => this.look())(); };
export function shout([mark]) { return this.room + mark; }
export const plain = (number) => number * 2;
export const made = [look][0];
