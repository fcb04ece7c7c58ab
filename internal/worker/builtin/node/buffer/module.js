const core = library("buffer");
const { Buffer } = core;
const constants = Object.freeze({ MAX_LENGTH: Number.MAX_SAFE_INTEGER, MAX_STRING_LENGTH: 536870888 });

function transcode(source, fromEncoding, toEncoding) {
  if (!(source instanceof Uint8Array)) throw native.invalidType("source", "an instance of Buffer or Uint8Array", source);
  const isText = (name) => Buffer.isEncoding(name) && !/^(hex|base64)/i.test(name);
  if (!isText(fromEncoding) || !isText(toEncoding)) {
    throw native.error("Error", "U_ILLEGAL_ARGUMENT_ERROR", "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]");
  }
  const text = Buffer.prototype.toString.call(source, fromEncoding);
  const unwritable = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu }[native.codec(toEncoding)];
  return Buffer.from(unwritable ? text.replace(unwritable, "?") : text, toEncoding);
}

exports.buffer = {
  Buffer,
  transcode,
  isUtf8: native.isUtf8,
  isAscii: native.isAscii,
  kMaxLength: constants.MAX_LENGTH,
  kStringMaxLength: constants.MAX_STRING_LENGTH,
  get btoa() {
    return library("encoding").btoa;
  },
  get atob() {
    return library("encoding").atob;
  },
  constants,
  get INSPECT_MAX_BYTES() {
    return core.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    if (typeof count !== "number") throw native.invalidType("INSPECT_MAX_BYTES", "of type number", count);
    if (!(count >= 0)) throw native.outOfRange("INSPECT_MAX_BYTES", ">= 0", count);
    core.inspectMaxBytes = count;
  },
  get Blob() {
    return library("blob").Blob;
  },
  get File() {
    return library("blob").File;
  },
};
