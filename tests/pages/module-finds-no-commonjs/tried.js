const api = {};
try { module.exports = api; } catch { window.Tried = api; }
