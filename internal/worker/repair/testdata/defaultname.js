function f(a = () => {}, b = function () {}, c = class {}, d = function own() {}, e = (0, () => {})) {
  return [a, b, c, d, e].map((fn) => fn.name).join();
}
console.log(f());
