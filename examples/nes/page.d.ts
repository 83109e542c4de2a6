// The elements of index.html. A browser makes each id a global.
declare const file: HTMLInputElement;
declare const text: HTMLPreElement;
declare const canvas: HTMLCanvasElement;
