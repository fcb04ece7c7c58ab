class Base { get size() { return 1; } name() { return this.tag; } static kind = "base"; }
class Derived extends Base {
  tag = "d";
  size = super.size + 1;
  #name = super.name();
  ["com" + "puted"] = super["size"];
  bound = () => super.name();
  static kind = super.kind + "!";
  read() { return this.#name; }
}
const d = new Derived();
console.log(d.size, d.read(), d.computed, d.bound(), d.bound.name, Derived.kind);
class Nest extends class { get Parent() { return Base; } get key() { return "k"; } } {
  Inner = class extends super.Parent { [super.key]() { return super.size; } static [super.key] = 2; };
}
const { Inner } = new Nest();
console.log(Inner.name, new Inner().k(), Inner.k, Inner.kind);
