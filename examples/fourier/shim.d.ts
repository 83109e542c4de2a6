// What the JS1k shim gives a demo.
declare const a: HTMLCanvasElement;
declare const b: HTMLBodyElement;
declare const c: CanvasRenderingContext2D;
