export const scores = [];
