console.log("art starts");
await new Promise((done) => setTimeout(done, 5));
console.log("art ends");
export const width = 4;
