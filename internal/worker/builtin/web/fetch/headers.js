const custom = Symbol.for("nodejs.util.inspect.custom");
const isObject = (v) => (typeof v === "object" && v !== null) || typeof v === "function";
const isToken = (text) => /^[-!#$%&'*+.^_`|~0-9A-Za-z]+$/.test(text);

function need(method, given, wanted) {
  if (given >= wanted) return;
  throw new TypeError(`${method}: ${wanted} argument${wanted > 1 ? "s" : ""} required, but${given ? " only" : ""} ${given} found.`);
}

function byteString(v) {
  const text = `${v}`, at = text.search(/[^\x00-\xff]/);
  if (at < 0) return text;
  throw new TypeError("Cannot convert argument to a ByteString because the character at index " +
    `${at} has a value of ${text.charCodeAt(at)} which is greater than 255.`);
}

function headerName(method, v) {
  const name = byteString(v);
  if (!isToken(name)) throw new TypeError(`Headers.${method}: "${name}" is an invalid header name.`);
  return name;
}

function headerValue(method, v) {
  const value = byteString(v).replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  if (/[\x00\r\n]/.test(value)) throw new TypeError(`Headers.${method}: "${value}" is an invalid header value.`);
  return value;
}

const joined = (key, { values }) => values.join(key === "cookie" ? "; " : ", ");

const iteratorPrototype = Object.create(Object.getPrototypeOf(Object.getPrototypeOf([].keys())), {
  [Symbol.toStringTag]: { value: "Headers Iterator", configurable: true },
});

class Headers {
  #fields = new Map(); // by the name in lower case: { name, values }
  #sorted = null; // what iteration gives, until the next change
  #immutable = false;

  static {
    // A list is names and values in turn, which are known to be valid.
    exports.immutableHeaders = (list) => {
      const headers = new Headers();
      for (let i = 0; i < list.length; i += 2) headers.#add(list[i], list[i + 1]);
      headers.#immutable = true;
      return headers;
    };
    exports.listHeaders = (headers) => headers.#pairs().flat();
    exports.cloneHeaders = (headers) => {
      const clone = new Headers(headers);
      clone.#immutable = headers.#immutable;
      return clone;
    };
  }

  constructor(init = undefined) {
    if (init === undefined) return;
    if (!isObject(init)) {
      throw new TypeError("Headers constructor: Argument 1 could not be converted to one of: " +
        "sequence<sequence<ByteString>>, record<ByteString, ByteString>.");
    }
    if (#fields in init) {
      for (const [key, { name, values }] of init.#fields) this.#fields.set(key, { name, values: [...values] });
      return;
    }
    for (const item of typeof init[Symbol.iterator] === "function" ? init : Object.entries(init)) {
      if (!isObject(item)) throw new TypeError("Headers constructor: expected a name/value pair.");
      const pair = [...item];
      if (pair.length !== 2) {
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      }
      this.#add(headerName("append", pair[0]), headerValue("append", pair[1]));
    }
  }

  #change() {
    if (this.#immutable) throw new TypeError("immutable");
    this.#sorted = null;
    return this.#fields;
  }
  #add(name, value) {
    const key = name.toLowerCase(), field = this.#change().get(key);
    if (field) field.values.push(value);
    else this.#fields.set(key, { name, values: [value] });
  }
  #pairs() {
    return (this.#sorted ??= [...this.#fields.keys()].sort().flatMap((key) => {
      const field = this.#fields.get(key);
      return key === "set-cookie" ? field.values.map((value) => [key, value]) : [[key, joined(key, field)]];
    }));
  }
  #iterator(pick) {
    let index = 0;
    const next = () => {
      const pair = this.#pairs()[index];
      if (pair) index++;
      return { value: pair && pick(pair), done: !pair };
    };
    return Object.create(iteratorPrototype, { next: { value: next, writable: true, configurable: true } });
  }

  append(name, value) {
    need("Headers.append", arguments.length, 2);
    this.#add(headerName("append", name), headerValue("append", value));
  }
  delete(name) {
    need("Headers.delete", arguments.length, 1);
    const key = headerName("delete", name).toLowerCase();
    this.#change().delete(key);
  }
  get(name) {
    need("Headers.get", arguments.length, 1);
    const key = headerName("get", name).toLowerCase(), field = this.#fields.get(key);
    return field ? joined(key, field) : null;
  }
  has(name) {
    need("Headers.has", arguments.length, 1);
    return this.#fields.has(headerName("has", name).toLowerCase());
  }
  set(name, value) {
    need("Headers.set", arguments.length, 2);
    const field = { name: headerName("set", name), values: [headerValue("set", value)] };
    this.#change().set(field.name.toLowerCase(), field);
  }
  getSetCookie() { return [...(this.#fields.get("set-cookie")?.values ?? [])]; }
  keys() { return this.#iterator((pair) => pair[0]); }
  values() { return this.#iterator((pair) => pair[1]); }
  entries() { return this.#iterator((pair) => [...pair]); }
  forEach(callback, thisArg = undefined) {
    if (typeof callback !== "function") {
      throw new TypeError("Failed to execute 'forEach' on 'Headers': parameter 1 is not of type 'Function'.");
    }
    for (const [name, value] of this.entries()) callback.call(thisArg, value, name, this);
  }
  [custom](depth, options, inspect) {
    const shown = Object.fromEntries([...this.#fields].map(([key, field]) => [field.name, joined(key, field)]));
    return `Headers ${inspect(shown, options)}`;
  }
}
Object.defineProperty(Headers.prototype, Symbol.iterator, { value: Headers.prototype.entries, writable: true, configurable: true });
native.publish(Headers);

Object.assign(exports, { Headers, byteString, custom, isObject, isToken, need });
