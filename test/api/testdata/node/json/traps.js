const show = (fn) => {
  try {
    console.log(fn());
  } catch (error) {
    console.log(error.name);
  }
};
const refuse = () => {
  throw new RangeError();
};
// The reviver puts a proxy where the walk has yet to go.
const revive = (handler, keep) => JSON.parse("[0, 0]", function (key, value) {
  if (value === 0) this[1] = new Proxy({ a: 1 }, handler);
  return key === "a" ? keep : value;
});
show(() => revive({ defineProperty: refuse }, 2));
show(() => revive({ deleteProperty: refuse }));
show(() => JSON.stringify([revive({ defineProperty: () => false }, 2), revive({ deleteProperty: () => false }), revive({}, 2), revive({})]));

show(() => JSON.stringify({ 1: 1, b: 2 }, [Object.assign(new Number(1), { toString: () => "b" })]));
const { proxy, revoke } = Proxy.revocable([], {});
revoke();
show(() => JSON.stringify({}, proxy));
show(() => JSON.parse({ toString: () => '"\ud800"' }).charCodeAt());
