export const read = async (name, base) => (await fetch(new URL(name, base))).text();
export const readBeside = async (name, meta) => (await fetch(new URL(name, meta.url))).text();
