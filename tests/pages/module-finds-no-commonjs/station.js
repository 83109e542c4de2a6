window.module = { crew: 1 };
export {};
