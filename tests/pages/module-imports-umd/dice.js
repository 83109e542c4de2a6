(function (root, factory) {
  if (typeof module == "object" && module.exports) module.exports = factory();
  else root.Dice = factory();
})(self, function () {
  return { highest: count => count * 6 };
});
