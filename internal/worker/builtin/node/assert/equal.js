const { is, hasOwn, keys: enumerableKeys, getOwnPropertySymbols, getPrototypeOf } = Object;
const { propertyIsEnumerable, toString } = Object.prototype;
const { isArray } = Array;
const isObject = (v) => typeof v === "object" && v !== null;
const timeOf = (date) => Date.prototype.getTime.call(date);
const entriesOf = (map) => [...Map.prototype.entries.call(map)];
const membersOf = (set) => [...Set.prototype.values.call(set)];

// A proxy is compared by what it shows.
function kindOf(o) {
  if (isArray(o)) return "Array";
  const kind = native.kind(o);
  if (kind !== "Object" && kind !== "Proxy") return kind;
  return o instanceof Error ? "Error" : "Object";
}

// Objects that inherit one constructor are of one class, as Object.create(defaults) and {} are.
function sameClass(a, b) {
  return getPrototypeOf(a) === getPrototypeOf(b) || (a.constructor !== undefined && !hasOwn(a, "constructor") && a.constructor === b.constructor);
}

// What tells two instances of a built-in class apart, by its tag. Node has these under symbols, which a loose comparison skips.
const getters = {
  __proto__: null,
  Blob: ["size", "type"],
  File: ["size", "type", "name", "lastModified"],
  Event: ["type"],
  CustomEvent: ["type", "detail"],
  AbortSignal: ["aborted", "reason"],
  TextDecoder: ["encoding", "fatal", "ignoreBOM"],
};

// Objects nested deeper than this all get the same fingerprint.
const printDepth = 6;

class Comparison {
  constructor(mode) {
    this.loose = mode === "loose";
    this.partial = mode === "partial";
    this.prototypes = mode === "strict";
    this.openLeft = new Set();
    this.openRight = new Set();
  }

  equal(a, b) {
    if (a === b) return a !== 0 || this.loose || is(a, b);
    if (typeof a !== "object" || a === null) return (a !== a && b !== b) || (this.loose && !isObject(b) && a == b);
    if (typeof b !== "object" || b === null) return false;
    if (this.prototypes && !sameClass(a, b)) return false;
    const kind = kindOf(a), { openLeft, openRight } = this;
    if (kind !== kindOf(b) || (a[Symbol.toStringTag] !== b[Symbol.toStringTag] && toString.call(a) !== toString.call(b))) return false;
    // A cycle on one side must close where the other's does.
    if (openLeft.has(a) || openRight.has(b)) return openLeft.has(a) && openRight.has(b);
    openLeft.add(a);
    openRight.add(b);
    const result = this.contents(a, b, kind) && this.properties(a, b, kind === "Array" || kind === "TypedArray");
    openLeft.delete(a);
    openRight.delete(b);
    return result;
  }

  keys(o, indexed) {
    const keys = indexed && native.kind(o) !== "Proxy" ? native.namedKeys(o).filter(propertyIsEnumerable, o)
      : indexed ? enumerableKeys(o).filter((key) => `${key >>> 0}` !== key) : enumerableKeys(o);
    if (this.loose) return keys;
    const symbols = getOwnPropertySymbols(o);
    return symbols.length === 0 ? keys : keys.concat(symbols.filter(propertyIsEnumerable, o));
  }

  properties(a, b, indexed) {
    const keys = this.keys(b, indexed);
    if (!this.partial && keys.length !== this.keys(a, indexed).length) return false;
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (!propertyIsEnumerable.call(a, key) || !this.equal(a[key], b[key])) return false;
    }
    return true;
  }

  // contents compares what an object holds besides its named properties.
  contents(a, b, kind) {
    switch (kind) {
      case "Object": return this.instances(a, b);
      case "Array": return this.partial ? this.subsequence(Object.values(a.slice()), Object.values(b.slice())) && a.length >= b.length : this.elements(a, b);
      case "Date": return is(timeOf(a), timeOf(b));
      case "RegExp": return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case "Error": return this.errors(a, b);
      case "Set": return this.collections(a, b, membersOf, false);
      case "Map": return this.collections(a, b, entriesOf, true);
      case "TypedArray":
        if (this.partial) return this.subsequence(a, b);
        return native.sameBytes(a, b) || (this.loose && a.length === b.length && a.every((v, i) => v === b[i]));
      case "ArrayBuffer": case "DataView": {
        const view = (o) => (kind === "DataView" ? new Uint8Array(o.buffer, o.byteOffset, o.byteLength) : new Uint8Array(o));
        return this.partial ? this.subsequence(view(a), view(b)) : native.sameBytes(a, b);
      }
      case "NumberObject": case "StringObject": case "BooleanObject": case "BigIntObject": case "SymbolObject": {
        const { valueOf } = globalThis[kind.slice(0, -"Object".length)].prototype;
        return is(valueOf.call(a), valueOf.call(b));
      }
      case "WeakMap": case "WeakSet": case "Promise": return false;
    }
    return true;
  }

  instances(a, b) {
    const tag = a[Symbol.toStringTag], same = (name) => this.equal(a[name], b[name]);
    if (typeof tag !== "string") return true;
    if (tag === "URL") return a.href === b.href;
    if (tag === "KeyObject" || tag === "CryptoKey") {
      return library("crypto").keys.sameKey(a, b) && ["algorithm", "extractable", "usages"].every(same);
    }
    return this.loose || !getters[tag] || getters[tag].every(same);
  }

  elements(a, b) {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) {
      const x = a[i], y = b[i];
      if ((x === undefined || y === undefined) && !(hasOwn(a, i) && hasOwn(b, i))) {
        // An array with holes can be far longer than what it holds.
        const keys = enumerableKeys(a);
        return keys.length === enumerableKeys(b).length && keys.every((key) => key < i || (hasOwn(b, key) && this.equal(a[key], b[key])));
      }
      if (!this.equal(x, y)) return false;
    }
    return true;
  }

  subsequence(a, b) {
    let found = 0;
    for (let i = 0; found < b.length && a.length - i >= b.length - found; i++) if (this.equal(a[i], b[found])) found++;
    return found === b.length;
  }

  errors(a, b) {
    for (const key of ["message", "name", "cause", "errors"]) {
      if (propertyIsEnumerable.call(b, key)) continue;
      if (this.partial && (b[key] === undefined || (key === "message" && b[key] === ""))) continue;
      if (!this.equal(a[key], b[key])) return false;
    }
    return hasOwn(a, "cause") === hasOwn(b, "cause") || (this.partial && hasOwn(a, "cause"));
  }

  // collections pairs each item of b with one of a: by key or position if it can, and otherwise by a search.
  collections(a, b, list, isMap) {
    const own = list(a), wanted = list(b);
    if (this.partial ? own.length < wanted.length : own.length !== wanted.length) return false;
    const left = isMap ? new Map(own) : new Set(own), missing = [];
    for (const item of wanted) {
      const key = isMap ? item[0] : item;
      if (left.has(key) && (!isMap || this.equal(left.get(key), item[1]))) left.delete(key);
      else if (this.loose || isObject(key)) missing.push(item);
      else return false;
    }
    const spare = [...left];
    let done = 0;
    while (done < missing.length && this.equal(spare[done], missing[done])) done++;
    if (done === missing.length) return true;
    const candidates = this.partial ? indexByField(spare.slice(done), isMap) : this.indexByPrint(spare.slice(done));
    return missing.slice(done).every((item) => {
      const group = candidates(item);
      for (const slot of group) {
        if (!slot.taken && !this.equal(slot.item, item)) continue;
        group.delete(slot);
        if (!slot.taken) return (slot.taken = true);
      }
      return false;
    });
  }

  indexByPrint(items) {
    const groups = groupBy(items.map((item) => ({ item, taken: false })), (item) => this.print(item, printDepth));
    return (item) => groups.get(this.print(item, printDepth)) ?? [];
  }

  // print gives a number that equal values share. Remembering it for each depth keeps shared objects cheap.
  print(v, depth) {
    const known = ((this.prints ??= [])[isObject(v) ? depth : 0] ??= new Map());
    if (!isObject(v)) {
      if (this.loose && typeof v !== "symbol") v = v == null ? null : is(Number(v), NaN) ? v : Number(v);
      if (!known.has(v)) known.set(v, mix(known.size + 1));
      return known.get(v);
    }
    if (depth === 0) return 0;
    if (known.has(v)) return known.get(v);
    const kind = kindOf(v), items = kind === "Map" ? entriesOf(v) : kind === "Set" ? membersOf(v) : [];
    let sum = this.print(kind === "Date" ? timeOf(v) : kind === "RegExp" ? v.source : kind === "Error" ? v.message : kind, 0);
    for (const item of items) sum = (sum + mix(this.print(item, depth - 1))) | 0;
    for (const key of enumerableKeys(v)) sum = (sum + mix(this.print(key, 0) ^ mix(this.print(v[key], depth - 1)))) | 0;
    known.set(v, sum);
    return sum;
  }
}

function mix(n) {
  n = Math.imul(n ^ (n >>> 15), 0x2c1b3c6d);
  return Math.imul(n ^ (n >>> 13), 0x297a2d39);
}

function groupBy(slots, keyOf) {
  const groups = new Map();
  for (const slot of slots) {
    const key = keyOf(slot.item);
    if (!groups.has(key)) groups.set(key, new Set());
    groups.get(key).add(slot);
  }
  return groups;
}

// A partial match has no fingerprint, but shares each primitive field: the rarest of those narrows the search.
function indexByField(items, isMap) {
  const maxIndexes = 16, slots = new Set(items.map((item) => ({ item, taken: false }))), indexes = new Map();
  const subject = (item) => (isMap ? item[0] : item);
  return (item) => {
    let best = slots;
    const wanted = subject(item);
    for (const key of kindOf(wanted) === "Object" ? enumerableKeys(wanted) : []) {
      if (isObject(wanted[key])) continue;
      if (!indexes.has(key) && indexes.size < maxIndexes) indexes.set(key, groupBy(slots, (each) => subject(each)?.[key]));
      const group = indexes.has(key) ? (indexes.get(key).get(wanted[key]) ?? new Set()) : best;
      if (group.size < best.size) best = group;
    }
    return best;
  };
}

// mode is "loose", "strict", "structural" (strict but for prototypes) or "partial" (a holds all that b does).
exports.isEqual = (a, b, mode) => new Comparison(mode).equal(a, b);
