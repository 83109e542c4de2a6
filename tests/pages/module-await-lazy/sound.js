console.log("sound starts");
await new Promise((done) => setTimeout(done, 30));
console.log("sound ends");
export const volume = 2;
