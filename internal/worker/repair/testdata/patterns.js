console.log(/(?=.*(b))(a)/.exec("ab").join(), RegExp.$1, RegExp.rightContext);
console.log("a😀b".match(/[\ud800-\udbff][\udc00-\udfff]|./g).length, new RegExp("a/b").source);
console.log(/(b)/d.exec("ab").indices[1].join(), /[\p{L}--[a-z]]/v.exec("aé")[0], "xaay".search("(?<n>b)|(?<n>a)"));
with ({}) console.log(/a/d.hasIndices);
// A literal is a new object each time, wherever a script could tell.
const seen = new Set(), { exec, test } = RegExp.prototype, spy = function (s) { return seen.add(this), exec.call(this, s) };
for (let i = 0; i < 2; i++) {
  console.log(/a/.test("a"), /a/g.test("a"), /a/y.exec("a").index);
  /a/.test((RegExp.prototype.exec = spy, "a"));
  /a/.exec("a");
  RegExp.prototype.exec = exec;
  RegExp.prototype.test = spy;
  /a/.test("a");
  RegExp.prototype.test = test;
}
console.log(seen.size);
const first = /a/.exec("a");
delete first.index, first.more = 1;
console.log(Object.keys(first).join(), Object.keys(/a/.exec("a")).join());
