if (typeof window == "undefined") module.exports = {};
else window.Windowed = {};
