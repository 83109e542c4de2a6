const base = window.best * 10;
export function bonus() { return base + 1; }
export class Medal { worth = base; }
