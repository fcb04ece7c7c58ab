// Stands in for the engine's Date, whose parser differs from Node's. Only a
// function written in JavaScript can tell a call from a construction.
const date = native.date;
exports.Date = function Date(...args) {
  return date(native.newTarget(new.target), ...args);
};
