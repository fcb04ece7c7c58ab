// This is util.diff. The differ gets a number for each distinct item, since half of a
// surrogate pair would not survive the way to Go.
exports.diff = function diff(actual, expected) {
  if (actual === expected) return [];
  const numbers = new Map();
  const numbered = (items, name) => {
    if (typeof items !== "string" && !Array.isArray(items)) throw native.invalidType(name, "of type string", items);
    return Array.from({ length: items.length }, (_, i) => {
      if (typeof items[i] !== "string") throw native.invalidType(`${name}[${i}]`, "of type string", items[i]);
      return numbers.getOrInsert(items[i], numbers.size);
    }).join(" ");
  };
  let x = 0, y = 0;
  return Array.from(native.marks(numbered(actual, "actual"), numbered(expected, "expected")), (mark) => {
    if (mark === "+") return [1, actual[x++]];
    if (mark === "-") return [-1, expected[y++]];
    x++;
    return [0, expected[y++]];
  });
};
