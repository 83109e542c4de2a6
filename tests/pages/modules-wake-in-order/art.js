await new Promise((done) => setTimeout(done, 9));
export const layers = [];
