// The globals that the JS1k shim supplies.

/** A canvas that fills the window. */
declare const a: HTMLCanvasElement;
/** The body. */
declare const b: HTMLBodyElement;
/** The canvas's 2D context. */
declare const c: CanvasRenderingContext2D;
