const { toLocaleString } = Uint8Array.prototype;
for (const fn of [
  () => "a".localeCompare(Symbol()),
  () => String.prototype.toLocaleUpperCase.call(Symbol()),
  () => toLocaleString.call([1]),
  () => Object.defineProperty(new Uint16Array([1000, 2]), "length", { value: 1 }).toLocaleString(),
]) {
  try {
    console.log(fn());
  } catch (error) {
    console.log(error.name);
  }
}
