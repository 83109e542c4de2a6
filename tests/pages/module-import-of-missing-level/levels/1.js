export const title = "cellar";
