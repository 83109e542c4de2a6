// As `aliases.js`, for the one context of a JS1k shim. Its getters do not throw, and no other code sees the aliases.
for (let name in /** @type {any} */ (self)) {
  let hash = 0;
  for (let letter of name) hash = (hash * 131 + letter.charCodeAt(0)) % 4e7;
  /** @type {any} */ (self)[(hash + 2e7).toString(36)] = /** @type {any} */ (self)[name];
}
