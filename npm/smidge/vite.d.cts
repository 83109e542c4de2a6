import type { Plugin } from "vite" with { "resolution-mode": "import" };

import type { Effort } from "./index.cjs";

declare namespace smidge {
  interface Options {
    /** The zip to write, from the project's root. By default `game.zip` in Vite's `outDir`. */
    output?: string;
    effort?: Effort;
  }
}

/** Ends `vite build` in a zip, and fails it if that is over the budget. Other settings come from `smidge.toml`. */
declare function smidge(options?: smidge.Options): Plugin;

export = smidge;
