await 0;
export const tracks = [];
