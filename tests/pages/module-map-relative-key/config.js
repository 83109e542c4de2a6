export const lives = 99;
