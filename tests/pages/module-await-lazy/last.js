export const last = 9;
