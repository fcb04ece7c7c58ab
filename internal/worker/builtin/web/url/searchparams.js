const { error, wellFormed } = native;
const custom = Symbol.for("nodejs.util.inspect.custom");
const text = (v) => wellFormed(`${v}`);
const isObject = (v) => (typeof v === "object" && v !== null) || typeof v === "function";

function need(given, wanted) {
  if (given < wanted) throw wanted === 1 ? native.missing("name") : native.missing("name", "value");
}

const deeper = (depth, options) => ({ ...options, depth: depth === null ? null : options.depth - 1 });

class Cursor {
  #read; // gives the item at an index, or undefined past the end
  #index = 0;
  constructor(read) { this.#read = read; }
  next() {
    const value = this.#read(this.#index);
    if (value !== undefined) this.#index++;
    return { value, done: value === undefined };
  }
  [custom](depth, options, inspect) {
    if (depth < 0) return options.stylize("[Object]", "special");
    const items = [], inner = deeper(depth, options);
    for (let i = this.#index; this.#read(i) !== undefined; i++) items.push(this.#read(i));
    const shown = items.map((item) => inspect(item, inner));
    return `URLSearchParams Iterator {${inspect(items, inner).includes("\n") ? `\n  ${shown.join(",\n  ")}` : ` ${shown.join(", ")}`} }`;
  }
}
Object.setPrototypeOf(Cursor.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].keys())));
Object.defineProperty(Cursor.prototype, Symbol.toStringTag, { value: "URLSearchParams Iterator", configurable: true });
delete Cursor.prototype.constructor;

class URLSearchParams {
  // Names and values are kept apart so that the engine's indexOf does the searching.
  #names = [];
  #values = [];
  #link = {}; // see url.js

  static {
    exports.linkParams = (search) => {
      const params = new URLSearchParams(search);
      return (params.#link = { params, changed: false, reset: (to) => params.#reset(to), text: () => params.#text() });
    };
  }

  constructor(init = undefined) {
    if (init === undefined) return;
    if (!isObject(init)) {
      this.#reset(`${init}`);
    } else if (init[Symbol.iterator] == null) {
      for (const name of Reflect.ownKeys(init)) {
        if (Object.prototype.propertyIsEnumerable.call(init, name)) this.#add(text(name), text(init[name]));
      }
    } else {
      if (typeof init[Symbol.iterator] !== "function") throw error("TypeError", "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
      for (const item of init) {
        const pair = isObject(item) && item[Symbol.iterator] ? [...item] : [];
        if (pair.length !== 2) throw error("TypeError", "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
        this.#add(text(pair[0]), text(pair[1]));
      }
    }
  }

  #reset(query) {
    [this.#names, this.#values] = native.parseForm(query[0] === "?" ? query.slice(1) : query);
    this.#link.changed = false;
  }
  #text() { return native.serializeForm(this.#names, this.#values); }
  #add(name, value) {
    this.#names.push(name);
    this.#values.push(value);
    this.#link.changed = true;
  }
  // #find lists the indexes of a name; of those with one value, if that is given.
  #find(name, value) {
    const found = [];
    for (let i = -1; (i = this.#names.indexOf(name, i + 1)) >= 0; ) {
      if (value === undefined || this.#values[i] === value) found.push(i);
    }
    return found;
  }
  #remove(indexes) {
    this.#link.changed = true;
    for (const list of [this.#names, this.#values]) {
      if (indexes.length < 2) {
        list.splice(indexes[0], indexes.length);
        continue;
      }
      let kept = indexes[0];
      for (let i = kept, next = 0; i < list.length; i++) {
        if (i === indexes[next]) next++;
        else list[kept++] = list[i];
      }
      list.length = kept;
    }
  }

  get size() { return this.#names.length; }
  append(name, value) {
    need(arguments.length, 2);
    this.#add(text(name), text(value));
  }
  delete(name, value = undefined) {
    need(arguments.length, 1);
    this.#remove(this.#find(text(name), value === undefined ? value : text(value)));
  }
  get(name) {
    need(arguments.length, 1);
    const i = this.#names.indexOf(text(name));
    return i < 0 ? null : this.#values[i];
  }
  getAll(name) {
    need(arguments.length, 1);
    return this.#find(text(name)).map((i) => this.#values[i]);
  }
  has(name, value = undefined) {
    need(arguments.length, 1);
    return value === undefined ? this.#names.includes(text(name)) : this.#find(text(name), text(value)).length > 0;
  }
  set(name, value) {
    need(arguments.length, 2);
    name = text(name);
    value = text(value);
    const found = this.#find(name);
    if (found.length === 0) return this.#add(name, value);
    this.#values[found.shift()] = value;
    if (found.length > 0) this.#remove(found);
    this.#link.changed = true;
  }
  sort() {
    const names = this.#names, values = this.#values;
    const order = [...names.keys()].sort((a, b) => (names[a] < names[b] ? -1 : +(names[a] > names[b])));
    this.#names = order.map((i) => names[i]);
    this.#values = order.map((i) => values[i]);
    this.#link.changed = true;
  }
  entries() { return new Cursor((i) => (i < this.#names.length ? [this.#names[i], this.#values[i]] : undefined)); }
  forEach(callback, thisArg = undefined) {
    if (typeof callback !== "function") throw native.invalidType("callback", "of type function", callback);
    for (let i = 0; i < this.#names.length; i++) callback.call(thisArg, this.#values[i], this.#names[i], this);
  }
  keys() { return new Cursor((i) => this.#names[i]); }
  values() { return new Cursor((i) => this.#values[i]); }
  toString() { return this.#text(); }

  [custom](depth, options, inspect) {
    if (depth < 0) return options.stylize("[Object]", "special");
    const inner = deeper(depth, options);
    const pairs = this.#names.map((name, i) => `${inspect(name, inner)} => ${inspect(this.#values[i], inner)}`);
    const line = pairs.join(", "), width = library("inspect").stripVTControlCharacters(line).length;
    return `${this.constructor.name} {${width > options.breakLength ? `\n  ${pairs.join(",\n  ")} ` : line && ` ${line} `}}`;
  }
}
native.publish(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});
exports.URLSearchParams = URLSearchParams;
