// Lists the properties of a value that begin with start, for the REPL's Tab.
function (value, start) {
  const { Array, ArrayBuffer, Object } = globalThis, names = [];
  const indexed = typeof value === "string" || Array.isArray(value) || ArrayBuffer.isView(value);
  if (indexed) names.push("length");
  let o = indexed ? Object.getPrototypeOf(value) : Object(value ?? Object.create(null));
  // The bound is for a proxy that is its own prototype.
  for (let depth = 0; o !== null && o !== Object.prototype && depth < 32; depth++, o = Object.getPrototypeOf(o)) {
    for (const name of Object.getOwnPropertyNames(o)) if (name.startsWith(start)) names.push(name);
  }
  return names;
}
