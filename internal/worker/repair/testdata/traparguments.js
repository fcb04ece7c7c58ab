const kept = [];
const handler = {
  apply(target, self, args) {
    kept.push(args);
    return this === handler;
  },
  construct(target, args) {
    kept.push(args);
    return {};
  },
};
const spy = new Proxy(function () {}, handler), { proxy, revoke } = Proxy.revocable(function () {}, handler);
console.log(spy(1, 2), proxy(3, 4));
new spy(5, 6);
new proxy(7);
spy();
console.log(JSON.stringify(kept));

handler.apply = (target, self, args) => args.push("more") && args.join();
handler.get = (target, key) => key;
console.log("before", spy("one"), "after", spy.key);
delete handler.apply;
console.log(spy());
revoke();
try {
  proxy();
} catch (error) {
  console.log(error.name);
}
