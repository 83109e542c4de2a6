#!/usr/bin/env node
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const { binaryPath } = require("./lib/process.cjs");

/** @param {Error} error */
function fail(error) {
  console.error(`error: ${error.message}`);
  process.exit(2);
}

try {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  // The binary then writes its best result. On Windows the console tells it, and `kill` would end it outright.
  process.on("SIGINT", () => process.platform === "win32" || child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill());
  process.on("SIGHUP", () => child.kill());
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  fail(/** @type {Error} */ (error));
}
