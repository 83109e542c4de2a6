(function (root, make) {
  if (typeof module == "object") module.exports = make(require("seeded"));
  else root.Dice = make(4);
})(self, (seed) => seed + 2);
