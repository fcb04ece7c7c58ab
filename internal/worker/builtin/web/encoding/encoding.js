const inspectKey = Symbol.for("nodejs.util.inspect.custom");

function checkOptions(options) {
  if (options !== undefined && typeof options !== "object" && typeof options !== "function") {
    throw native.invalidType("options", "of type object", options);
  }
}

// The WHATWG Encoding standard's labels for the encodings that are supported. Of the other
// single-byte encodings than windows-1252, only the usual ones.
function encodingOf(label) {
  const key = label.trim().toLowerCase();
  const among = (labels) => labels.split(" ").includes(key);
  if (among("utf-8 utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8")) return "utf-8";
  if (among("utf-16le utf-16 ucs-2 unicode unicodefeff csunicode iso-10646-ucs-2")) return "utf-16le";
  if (among("utf-16be unicodefffe")) return "utf-16be";
  if (
    among("windows-1252 cp1252 x-cp1252 latin1 l1 csisolatin1 ascii us-ascii ansi_x3.4-1968 cp819 ibm819") ||
    among("iso-8859-1 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 iso-ir-100")
  ) {
    return "windows-1252";
  }
  if (among("iso-8859-9 iso8859-9 iso88599 iso_8859-9 latin5")) return "windows-1254";
  if (among("iso-8859-11 iso8859-11 iso885911 tis-620")) return "windows-874";
  if (among("latin2")) return "iso-8859-2";
  if (among("cp866")) return "ibm866";
  const spellings = [["x-cp125", "windows-125"], ["cp125", "windows-125"], ["iso8859-", "iso-8859-"], ["iso8859", "iso-8859-"], ["iso_8859-", "iso-8859-"]];
  const [other, usual] = spellings.find(([start]) => key.startsWith(start)) ?? ["", ""];
  const name = usual + key.slice(other.length);
  if (native.isSingleByte(name)) return name;
  const error = new RangeError(`The "${label}" encoding is not supported`);
  error.code = "ERR_ENCODING_NOT_SUPPORTED";
  throw error;
}

class TextEncoder {
  get encoding() {
    return "utf-8";
  }
  encode(input = "") {
    return native.encode(input);
  }
  encodeInto(src, dest) {
    if (typeof src !== "string") throw native.invalidType("src", "of type string", src);
    if (!(dest instanceof Uint8Array)) throw native.invalidType("dest", "an instance of Uint8Array", dest);
    return native.encodeInto(src, dest);
  }
  [inspectKey]() {
    return { encoding: "utf-8" };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  #held; // the start of a character that the last chunk did not finish
  #started = false; // the stream has given text, so U+FEFF is no longer a byte order mark

  constructor(label = "utf-8", options) {
    checkOptions(options);
    this.#encoding = encodingOf(`${label}`);
    this.#fatal = !!options?.fatal;
    this.#ignoreBOM = !!options?.ignoreBOM;
  }
  get encoding() {
    return this.#encoding;
  }
  get fatal() {
    return this.#fatal;
  }
  get ignoreBOM() {
    return this.#ignoreBOM;
  }
  decode(input = undefined, options) {
    checkOptions(options);
    const stream = !!options?.stream;
    const held = this.#held;
    const started = this.#started;
    // An error leaves the decoder ready for a new stream.
    this.#held = undefined;
    this.#started = false;
    const result = native.decode(this.#encoding, this.#fatal, stream, held, input);
    const text = result[0];
    this.#held = result[1];
    this.#started = stream && (started || text !== "");
    return !started && !this.#ignoreBOM && text[0] === "\ufeff" ? text.slice(1) : text;
  }
  [inspectKey]() {
    const { encoding, fatal, ignoreBOM } = this;
    return Object.assign(new (class TextDecoder {})(), { encoding, fatal, ignoreBOM });
  }
}

for (const value of [TextEncoder, TextDecoder]) {
  Object.defineProperty(value.prototype, Symbol.toStringTag, { value: value.name, configurable: true });
  exports[value.name] = value;
}
