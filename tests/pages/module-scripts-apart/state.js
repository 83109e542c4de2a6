export const state = { turn: 0 };
