window.finished = import("./level.js");
export const { level } = await window.finished;
