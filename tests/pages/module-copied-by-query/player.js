let points = 0;
export const score = () => ++points, colour = "red";
export function owner() { return this?.colour; }
