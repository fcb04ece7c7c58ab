class A { async m() {} static async s() {} async #p() {} p() { return this.#p; } }
const o = { async m() {}, async [Symbol.iterator]() {}, get g() { throw 1; }, ["a" + 1]: async function* () {} };
console.log([new A().m, A.s, new A().p(), o.m, o[Symbol.iterator], o.a1].map((f) => f.name + " " + f.constructor.name).join());
