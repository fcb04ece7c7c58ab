// The cost of a queue cannot be shown without a clock. This is what else goja's splice gets wrong.
for (const lock of [Object.preventExtensions, (a) => Object.defineProperty(a, "length", { writable: false })]) {
  const a = lock([1, 2]);
  try {
    a.splice(0, 0, 3);
  } catch (e) {
    console.log(e.name);
  }
  console.log(a.length, a.join(), 2 in a);
}
