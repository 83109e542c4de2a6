const here = import.meta.url;
const { url } = import.meta;
const read = async (address) => (await fetch(address)).text();
window.finished = Promise.all([read(new URL("./first.txt", here)), read(new URL("second.txt", url))]).then(console.log);
