/** Set in smidge.toml. Whatever stands behind `if (DEBUG)` is left out of the release. */
declare const DEBUG: boolean;

/** Importing a shader gives its text. */
declare module "*.glsl" {
  const text: string;
  export default text;
}
