function parse(count, input, base) {
  if (count === 0) throw native.missing("url");
  return native.parse(`${input}`, base === undefined ? base : `${base}`);
}

function invalid(input, base) {
  const error = native.error("TypeError", "ERR_INVALID_URL", "Invalid URL");
  error.input = `${input}`;
  if (base !== undefined) error.base = `${base}`;
  throw error;
}

const parsed = {}; // as a base, says that the input is already a set of fields

class URL {
  #fields;
  // What ties searchParams to this URL: { params, reset(search), text(), changed }. A change to
  // the parameters only sets changed, so that many of them cost one serialization.
  #link;

  constructor(input, base = undefined) {
    this.#fields = base === parsed ? input : (parse(arguments.length, input, base) ?? invalid(input, base));
  }
  static parse(input, base = undefined) {
    const fields = parse(arguments.length, input, base);
    return fields && new URL(fields, parsed);
  }
  static canParse(input, base = undefined) { return parse(arguments.length, input, base) !== null; }

  #current() {
    const fields = this.#fields;
    if (this.#link?.changed) {
      this.#link.changed = false;
      const query = this.#link.text(), fragment = fields.href.indexOf("#");
      fields.search = query && `?${query}`;
      fields.href = fields.href.split("#", 1)[0].split("?", 1)[0] + fields.search + (fragment < 0 ? "" : fields.href.slice(fragment));
    }
    return fields;
  }

  toString() { return this.#current().href; }
  get href() { return this.#current().href; }
  set href(value) { this.#replace(native.parse(`${value}`) ?? invalid(value), true); }
  get origin() { return this.#fields.origin; }

  #replace(fields, query) {
    this.#fields = fields;
    if (query) this.#link?.reset(fields.search);
  }

  static {
    exports.isURL = (v) => typeof v === "object" && v !== null && #fields in v;
    for (const name of ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"]) {
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        get() { return (name === "search" ? this.#current() : this.#fields)[name]; },
        set(value) {
          value = `${value}`;
          this.#replace(native.set(this.#current().href, name, value) ?? this.#fields, name === "search");
        },
      });
    }
  }

  get searchParams() { return (this.#link ??= library("url").linkParams(this.#fields.search)).params; }
  toJSON() { return this.#current().href; }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return this;
    const { hash, ...fields } = this.#current();
    return `${this.constructor.name} ${inspect({ ...fields, searchParams: this.searchParams, hash }, options)}`;
  }
}
native.publish(URL);
exports.URL = URL;
