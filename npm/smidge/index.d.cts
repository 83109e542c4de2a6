/** How long to search. `max` saves the findings of a build in `smidge.lock`. */
export type Effort = "fast" | "default" | "max";

export interface RunOptions {
  /** The folder that relative paths start from. */
  cwd?: string;
  /** Called with a growing fraction, and with 1 at the end. */
  onProgress?: (fraction: number) => unknown;
  /** Ends the search early. The call still succeeds, with the best result so far. */
  signal?: AbortSignal;
}

export interface BuildOptions extends RunOptions {
  /** The file to write, whose extension picks the format. By default it goes in the project's `dist`. */
  output?: string;
  target?: "js13k" | "js1k" | "pico8";
  effort?: Effort;
  /** A page to write the report to as well. */
  report?: string;
}

export interface PackOptions extends RunOptions {
  /** The file to write: `.zip`, `.html` or `.js`. */
  output: string;
  packer?: "auto" | "model" | "crush" | "none";
  /** Let the decoder use one-letter globals and a plain `eval`. */
  dirty?: boolean;
  target?: "js13k" | "js1k";
  effort?: Effort;
}

export interface MinifyOptions extends RunOptions {
  /** A file to write the code to as well. */
  output?: string;
  /** Other scripts use this one, so its top-level names stay. */
  keepGlobals?: boolean;
  effort?: Effort;
}

export interface Result {
  /** The absolute path that was written. `null` for a cart that is too large for the `.p8.png` that was asked for. */
  output: string | null;
  /** The size of the output; for a cart, that of its compressed code. */
  bytes: number;
  budget: number;
  /** The output is written even so. */
  overBudget: boolean;
  /** The size after each step. The last is the one that the budget counts. */
  stages: { name: string; bytes: number }[];
  warnings: string[];
  /** The size as a zip, with any files beside it. Not for carts. */
  zipBytes?: number;
  /** `bytes` less the size of the file that was replaced, or `null` if there was none. Not for carts. */
  change?: number | null;
  /** The size of the finished zip that was the input, or `null` for any other. Not for carts. */
  originalBytes?: number | null;
  /** Every file that went in, by its path from the project's folder; `name` is that of a file in the output. Not for carts. */
  files?: { path: string; as: "source" | "inlined" | "file"; name?: string }[];
  /** For carts only, as are the next four. */
  tokens?: number;
  /** The tokens before optimising. */
  sourceTokens?: number;
  tokenLimit?: number;
  characters?: number;
  characterLimit?: number;
}

/** Builds a folder, a page, a script, a cart or a finished zip; by default the current folder. Rejects on an error. */
export function build(path?: string, options?: BuildOptions): Promise<Result>;

/** Packs a finished script without editing it. */
export function pack(file: string, options: PackOptions): Promise<Result>;

/** Optimises a script or a shader without packing it. */
export function minify(file: string, options?: MinifyOptions): Promise<{ code: string; warnings: string[] }>;

// The rest stands in for Roadroller.

export const InputType: { readonly JS: "js"; readonly Text: "text" };
export type InputType = "js" | "text";
export const InputAction: { readonly Eval: "eval"; readonly Write: "write"; readonly Console: "console"; readonly Return: "return" };
export type InputAction = "eval" | "write" | "console" | "return";

export interface Input {
  data: string;
  /** A script may lose its white space and comments. Text comes back exactly. */
  type: InputType;
  /** Whether the decoder hands it to a global `eval`, or to `document.write`. */
  action: InputAction;
}

/** The settings of Roadroller's model. They have no effect, since smidge finds its own. */
export interface OptimizedPackerOptions
  extends Partial<
    Record<
      "dynamicModels" | "modelMaxCount" | "modelRecipBaseCount" | "numAbbreviations" | "precision" | "recipLearningRate",
      number
    >
  > {
  sparseSelectors: number[];
}

/** Only `allowFreeVars` has an effect. */
export interface PackerOptions
  extends Partial<
    OptimizedPackerOptions &
      Record<"maxMemoryMB" | "contextBits", number> &
      Record<"resourcePool" | "arrayBufferPool", ResourcePool>
  > {
  /** Let the decoder use one-letter globals that the input does not read. */
  allowFreeVars?: boolean;
}

export interface OptimizerResult<Settings = OptimizedPackerOptions> {
  /** A placeholder. The model that was found stays in the `Packer`. */
  best: Settings;
  /** About the size of the script once deflated. */
  bestSize: number;
  elapsedMsecs: number;
}

/** The sizes change only in the last call. */
export interface OptimizerProgressInfo<Settings = OptimizedPackerOptions> extends Omit<OptimizerResult<Settings>, "elapsedMsecs"> {
  /** `initial` once, then `search`. */
  pass: string;
  /** How much of the search is done, from 0 to 1. */
  passRatio?: number;
  bestUpdated: boolean;
  current: Settings;
  currentSize: number;
  currentRejected: boolean;
}

/** Returning `false` ends the search: `optimize` rejects with "search aborted", and the best result so far is kept. */
export type OptimizerProgress = (info: OptimizerProgressInfo) => unknown;

/** The script is the two lines, with or without a line break between them. It is ASCII, and safe in `<script>`. */
export interface Packed {
  readonly firstLine: string;
  readonly secondLine: string;
  /** The bytes of compressed data in the first line. */
  readonly firstLineLengthInBytes: number;
  /** The globals that the decoder sets. */
  readonly freeVars: string[];
  /** About the size of the script once deflated. */
  estimateLength(): number;
}

export class Packer {
  /** Takes exactly one input. */
  constructor(inputs: Input[], options?: PackerOptions);
  /** Searches for a model, going on from the last search. Level 1 is the effort `default`, and 2 is `max`. */
  optimize(level?: number, progress?: OptimizerProgress): Promise<OptimizerResult>;
  optimize(progress: OptimizerProgress): Promise<OptimizerResult>;
  /** The best result so far. Before any search, this packs at the effort `fast`. */
  makeDecoder(): Packed;
  /** The size of the decoder's table, of which only the part that is used takes memory. */
  readonly memoryUsageMB: number;
}

/** These four have no effect, and are there so that a script which names them runs. */
export class ResourcePool {}
export const ArrayBufferPool: typeof ResourcePool;
export const DynamicModelFlags: { readonly Quotes: 1 };
export function defaultSparseSelectors(count?: number): number[];
