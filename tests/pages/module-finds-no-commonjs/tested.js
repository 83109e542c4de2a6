if (typeof module != "undefined") module.exports = {};
else window.Tested = {};
