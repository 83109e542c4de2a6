// Gives a function that writes a value so that two texts are equal only if the values have the same structure:
// 1 and "1", 0 and -0, a hole and undefined all differ. It runs none of the program's code, and leaves out what a
// minifier may change: names and texts of functions, and messages of errors. It is also run in pages, from its text.
module.exports = function describer() {
  const { getOwnPropertyDescriptor, is } = Object, { ownKeys, apply } = Reflect, { stringify } = JSON, { isArray } = Array;
  const { toString } = Object.prototype;
  const contents = {
    Map: (map) => [...map],
    Set: (set) => [...set],
    Date: (date) => date.getTime(),
    RegExp: (pattern) => [pattern.source, pattern.flags],
    Error: (error) => error.name,
    Number: (box) => box.valueOf(),
    Boolean: (box) => box.valueOf(),
    ArrayBuffer: (buffer) => [...new Uint8Array(buffer)],
  };
  return function describe(value, parents = []) {
    if (typeof value === "string") return stringify(value);
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function") return "function";
    if (typeof value !== "object" || value === null) return is(value, -0) ? "-0" : String(value);
    if (parents.includes(value)) return `parent ${parents.indexOf(value)}`;
    const inner = (part) => describe(part, [...parents, value]);
    const type = apply(toString, value, []).slice(8, -1);
    if (type in contents) return `${type}(${inner(contents[type](value))})`;
    if (value === globalThis || getOwnPropertyDescriptor(value, "window")?.value === value) return "window";
    const members = ownKeys(value).map((key) => {
      const member = getOwnPropertyDescriptor(value, key);
      return `${String(key)}: ${"value" in member ? inner(member.value) : "accessor"}`;
    });
    return `${isArray(value) ? "" : type}{${members.join(", ")}}`;
  };
};
