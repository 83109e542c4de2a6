// CommonJS, so that both `import` and `require` can load it.
"use strict";

const { build, pack, minify } = require("./lib/commands.cjs");
const { Packer, ResourcePool, InputType, InputAction, DynamicModelFlags, defaultSparseSelectors } = require("./lib/packer.cjs");

const ArrayBufferPool = ResourcePool;

module.exports = {
  build,
  pack,
  minify,
  Packer,
  ResourcePool,
  ArrayBufferPool,
  InputType,
  InputAction,
  DynamicModelFlags,
  defaultSparseSelectors,
};
