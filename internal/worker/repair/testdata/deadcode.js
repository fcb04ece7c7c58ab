function skipped(list, found) {
  for (const item of list) { if (false) { found.push(item); if (item) continue; } found.push(item); }
  return found;
}
function otherwise(object, found) {
  for (const key in object) { if (!0) { found.push(key); } else { found.push(key); if (key) break; } }
  return found;
}
function neverWhile(list, found) {
  outer: for (const item of list) { while ("production" !== "production") { found.push(item); if (item) continue outer; } found.push(item); }
  return found;
}
function neverFor(list, found) {
  outer: for (const item of list) { for (; 0; ) { found.push(item); if (item) break outer; } found.push(item); }
  return found;
}
console.log(skipped([1, 2], []).join(), otherwise({ a: 1, b: 2 }, []).join(), neverWhile([3, 4], []).join(), neverFor([5, 6], []).join());
