console.log("first");
export const name = "one";
