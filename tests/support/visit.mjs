// node visit.mjs [--structure] FOLDER PAGE...: prints what each page logs and throws in Chromium, as JSON.
import { parseArgs } from "node:util";

import { openBrowser } from "./browser.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { structure: { type: "boolean" } } });
const [folder, ...pages] = positionals;
const browser = await openBrowser(folder, { byStructure: values.structure });
const logs = await browser.visit(pages, { patience: 60 });
await browser.close();
console.log(JSON.stringify(logs));
