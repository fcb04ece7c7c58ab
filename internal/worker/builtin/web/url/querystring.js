function escape(value) {
  const text = typeof value === "object" ? String(value) : `${value}`;
  try {
    return encodeURIComponent(text);
  } catch {
    throw Object.assign(new URIError("URI malformed"), { code: "ERR_INVALID_URI" });
  }
}

function unescape(text) { return native.percentDecode(`${text}`); }

function primitive(value) {
  const type = typeof value;
  return type === "string" || type === "bigint" || type === "boolean" || Number.isFinite(value) ? `${value}` : "";
}

function stringify(object, separator, equals, options) {
  if (typeof object !== "object" || object === null) return "";
  const encode = typeof options?.encodeURIComponent === "function" ? options.encodeURIComponent : querystring.escape;
  const pairs = [];
  for (const [name, values] of Object.entries(object)) {
    const start = encode(name) + (equals || "=");
    for (const value of Array.isArray(values) ? values : [values]) pairs.push(start + encode(primitive(value)));
  }
  return pairs.join(separator || "&");
}

function parse(text, separator, equals, options) {
  const result = Object.create(null);
  if (typeof text !== "string") return result;
  const limit = typeof options?.maxKeys === "number" ? options.maxKeys : 1000;
  const decoder = typeof options?.decodeURIComponent === "function" ? options.decodeURIComponent : querystring.unescape;
  const decode = (part) => {
    part = part.replaceAll("+", decoder === unescape ? " " : "%20");
    try {
      return part && decoder(part);
    } catch {
      return unescape(part);
    }
  };
  equals = String(equals || "=");
  for (const pair of text.split(String(separator || "&"), limit > 0 && limit < 2 ** 32 ? limit : undefined)) {
    if (pair === "") continue;
    const at = pair.indexOf(equals);
    const name = decode(at < 0 ? pair : pair.slice(0, at)), value = at < 0 ? "" : decode(pair.slice(at + equals.length));
    if (Array.isArray(result[name])) result[name].push(value);
    else result[name] = name in result ? [result[name], value] : value;
  }
  return result;
}

const querystring = { unescape, escape, stringify, encode: stringify, parse, decode: parse };
exports.querystring = querystring;
