let seed = 36;
const next = (n) => (seed = (seed * 48271) % 2147483647) % n;
for (let i = 0; i < 60; i++) console.log(Number(`${next(2e9) - 5e8}e${next(40) - 20}`).toString(2 + next(35)));
console.log((-0).toString(2), NaN.toString(3), Object(-255.5).toString(16.9), (5e-324).toString(36).length, (1e21).toString(), (2 ** 53).toString(3));
for (const [self, radix] of [[1, 1], [1, 37], [1, NaN], [1, 2n], ["1", 2], [{}, 2], [Number.prototype, "2"]]) {
  try {
    console.log(Number.prototype.toString.call(self, radix));
  } catch (error) {
    console.log(error.name);
  }
}
for (const receiver of [{ toString: Number.prototype.toString }, Object.setPrototypeOf([], Number.prototype), Object("1"), "1", Object(255), Number.prototype]) {
  try { console.log(Number.prototype.toString.call(receiver, 16)); } catch (e) { console.log(e.name, e.message); }
}
