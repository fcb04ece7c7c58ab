const { kind } = native;
const types = (exports["util/types"] = Object.create(null));
const define = (name, test) => { types[`is${name}`] = Object.defineProperty(test, "name", { value: `is${name}` }); };
const boxes = ["BigIntObject", "BooleanObject", "NumberObject", "StringObject", "SymbolObject"];

for (const name of [...boxes, "ArrayBuffer", "DataView", "Date", "Map", "MapIterator",
  "Promise", "Proxy", "RegExp", "Set", "SetIterator", "TypedArray", "WeakMap", "WeakSet"]) {
  define(name, (v) => kind(v) === name);
}
define("AnyArrayBuffer", (v) => kind(v) === "ArrayBuffer");
define("ArgumentsObject", (v) => kind(v) === "Arguments");
define("ArrayBufferView", (v) => ArrayBuffer.isView(v));
define("AsyncFunction", (v) => kind(v).startsWith("Async"));
define("GeneratorFunction", (v) => kind(v).endsWith("GeneratorFunction"));
define("BoxedPrimitive", (v) => boxes.includes(kind(v)));
define("GeneratorObject", (v) => kind(v) === "Generator");
define("NativeError", (v) => kind(v) === "Error");
define("ModuleNamespaceObject", (v) => kind(v) === "Object" && Object.getPrototypeOf(v) === null && v[Symbol.toStringTag] === "Module");
define("CryptoKey", (v) => kind(v) === "Object" && v[Symbol.toStringTag] === "CryptoKey");
define("KeyObject", (v) => kind(v) === "Object" && v[Symbol.toStringTag] === "KeyObject");

// A script has no way to make these.
for (const name of ["External", "SharedArrayBuffer"]) define(name, () => false);

const elementType = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;
for (const type of ["Uint8", "Uint8Clamped", "Uint16", "Uint32", "Int8", "Int16", "Int32", "Float16", "Float32", "Float64", "BigInt64", "BigUint64"]) {
  define(`${type}Array`, (v) => kind(v) === "TypedArray" && elementType.call(v) === `${type}Array`);
}
