export const title = "attic";
