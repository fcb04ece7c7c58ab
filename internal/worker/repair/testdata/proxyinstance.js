class Base {}
class Derived extends Base {}
const Traced = new Proxy(Base, {});
console.log(new Traced() instanceof Traced, new Derived() instanceof Traced, {} instanceof Traced, 1 instanceof Traced);
console.log(new Base() instanceof Traced.bind(), new Base() instanceof Derived, Base.prototype instanceof Traced);
try {
  console.log({} instanceof new Proxy(() => {}, {}));
} catch (error) {
  console.log(error.name);
}
