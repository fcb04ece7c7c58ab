const o = {}, list = [1];
console.log(JSON.stringify([1, o.g?.(...list), 2]));
const some = { n: 1, g(...args) { return { sum: args.length + this.n }; } }, none = null, two = [1, 2];
console.log(JSON.stringify([none?.g(...two), some?.g?.(...two).sum, none?.g(...two).sum.x, some["g"]?.(...two), some.h?.(...two)(), 0]));
{
  const none = null, some = { make() { return () => this === some; }, is() { return this === some; } };
  console.log(JSON.stringify([1, none?.make()(), none?.()?.().x, (none?.is)?.(), 2, some?.make()(), some.make?.()?.(), (some?.is)?.()]));
}
