// The long runs of the net in tests/net: 1,000 generated pages, and 20 respellings of each trap at default effort.
//
//   node bench/pages.mjs [path/to/smidge]
import { spawnSync } from "node:child_process";

import { root, smidgeBinary } from "./tools.mjs";

const smidge = smidgeBinary(process.argv[2]);
for (const run of [["tests/net/generated.mjs", "--count", "1000"], ["tests/net/pages.mjs", "--effort", "default"]]) {
  if (spawnSync(process.execPath, [...run, "--smidge", smidge], { cwd: root, stdio: "inherit" }).status) process.exitCode = 1;
}
