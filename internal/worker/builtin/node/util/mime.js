// MIME types as the WHATWG MIME Sniffing standard reads and writes them.
const notToken = /[^!#$%&'*+\-.^_`|~0-9A-Za-z]/, notValue = /[^\t\x20-\x7e\x80-\xff]/;
const parameter = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]+|\\[^]?)*)"?)?([^;]*))?/g;

const trimEnd = (text) => text.replace(/(?<![\t\n\r ])[\t\n\r ]+$/, "");
const isToken = (text) => text !== "" && !notToken.test(text);

function invalid(part, whole, at) {
  return native.error("TypeError", "ERR_INVALID_MIME_SYNTAX", `The MIME syntax for a ${part} in "${whole}" is invalid${at < 0 ? "" : ` at ${at}`}`);
}

function token(part, text, whole = text) {
  if (!isToken(text)) throw invalid(part, whole, text.search(notToken));
  return text.toLowerCase();
}

const key = (name) => `${name}`.replace(/[A-Z]/g, (c) => c.toLowerCase());

class MIMEParams {
  #values = new Map();

  delete(name) { this.#values.delete(key(name)); }
  get(name) { return this.#values.get(key(name)) ?? null; }
  has(name) { return this.#values.has(key(name)); }
  set(name, value) {
    name = token("parameter name", `${name}`);
    value = `${value}`;
    if (notValue.test(value)) throw invalid("parameter value", value, value.search(notValue));
    this.#values.set(name, value);
  }
  *entries() { yield* this.#values; }
  *keys() { yield* this.#values.keys(); }
  *values() { yield* this.#values.values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() {
    return [...this.#values].map(([name, value]) => `${name}=${isToken(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`).join(";");
  }
  toJSON() { return this.toString(); }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  constructor(input) {
    input = `${input}`;
    const text = trimEnd(input.replace(/^[\t\n\r ]+/, "")), slash = text.indexOf("/");
    if (slash < 0) throw invalid("type", input, -1);
    const subtype = text.slice(slash + 1).split(";", 1)[0];
    this.#type = token("type", text.slice(0, slash), input);
    this.#subtype = token("subtype", trimEnd(subtype), input);
    for (const [, name, quoted, plain = ""] of text.slice(slash + 1 + subtype.length).matchAll(parameter)) {
      const value = quoted === undefined ? trimEnd(plain) || undefined : quoted.replace(/\\([^])/g, "$1");
      if (value !== undefined && isToken(name) && !notValue.test(value) && !this.#params.has(name)) this.#params.set(name, value);
    }
  }
  static parse(input) {
    input = `${input}`;
    try {
      return new MIMEType(input);
    } catch {
      return null;
    }
  }

  get type() { return this.#type; }
  set type(value) { this.#type = token("type", `${value}`); }
  get subtype() { return this.#subtype; }
  set subtype(value) { this.#subtype = token("subtype", `${value}`); }
  get essence() { return `${this.#type}/${this.#subtype}`; }
  get params() { return this.#params; }
  toString() {
    const params = this.#params.toString();
    return this.essence + (params && `;${params}`);
  }
  toJSON() { return this.toString(); }
}

Object.assign(exports, { MIMEType, MIMEParams });
