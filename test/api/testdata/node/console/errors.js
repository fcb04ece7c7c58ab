// Errors. Stacks are empty or made up, since real ones name files.
Error.stackTraceLimit = 0;
class Plain extends Error {}
class QuotaError extends Error {}
class Named extends Error {
  constructor(message, options) {
    super(message, options);
    this.name = "Named";
    this.code = 7;
  }
}
console.log(new Error("a"), new TypeError(), new Plain("b"), new QuotaError("c"), new Named("d"));
console.log(new Error("outer", { cause: new RangeError("two\nlines") }), new Error("a", { cause: undefined }));
console.log(new AggregateError([new Error("a"), 1], "many"), { nested: [new Named("a\nb")] }, [[[new Named("x"), new Error("y")]]]);
console.log(Object.create(Error.prototype), Object.assign(new Error("a"), { cause: 1, errors: [2] }));

const withStack = (error, stack) => Object.defineProperty(error, "stack", { value: stack });
const frames = (...names) => names.map((name) => `\n    at ${name} (main.js:1:1)`).join("");
const framed = withStack(new Error("boom"), "Error: boom" + frames("f", "g"));
console.log(framed, [framed], { a: { framed } });
console.log(Object.assign(withStack(new Plain("boom"), "Error: boom" + frames("f")), { status: 500, name: "Error" }));
console.log(withStack(new Error("a"), ""), withStack(new Error("a"), { a: 1 }), withStack(new Error("a"), "custom"));
console.log(Object.assign(withStack(new Error("a"), "Error: a"), { name: "Late", message: "changed" }));
for (const common of ["ab", "abc", "abcd", "abcdef"]) {
  const cause = withStack(new Error("in"), "Error: in" + frames("inner", ...common));
  console.log(withStack(new Error("out", { cause }), "Error: out" + frames("outer", ...common, "last")));
}
const cycle = new Error("cycle");
cycle.cause = cycle;
console.log(cycle);
const ownName = new Error("a");
ownName.name = ownName;
console.log(ownName);
console.log(Object.defineProperty(new Error("a"), "stack", { get() { throw 1; } }));
function Legacy(message) {
  this.message = message;
}
Legacy.prototype = Object.create(Error.prototype, { constructor: { value: Legacy } });
console.log(new Legacy("old"));
