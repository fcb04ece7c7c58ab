// FormData as a body, both ways.

const blobs = library("blob");

const escapes = { "\n": "%0A", "\r": "%0D", '"': "%22" };
const escape = (text) => text.replace(/[\n\r"]/g, (c) => escapes[c]);
const unescape = (text) => text.replace(/%(?:0A|0D|22)/gi, decodeURIComponent);
const crlf = (text) => text.replace(/\r\n?|\n/g, "\r\n");

exports.encodeForm = (form) => {
  const boundary = native.boundary(), pieces = [];
  for (const [name, value] of form) {
    pieces.push(`--${boundary}\r\nContent-Disposition: form-data; name="${escape(crlf(name))}"`);
    if (typeof value === "string") {
      pieces.push(`\r\n\r\n${crlf(value)}\r\n`);
    } else {
      const filename = value.name ? `; filename="${escape(value.name)}"` : "";
      pieces.push(`${filename}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`, blobs.blobBytes(value), "\r\n");
    }
  }
  pieces.push(`--${boundary}--\r\n`);
  return { data: native.join(pieces), type: `multipart/form-data; boundary=${boundary}` };
};

exports.decodeForm = (data, contentType) => {
  const form = new blobs.FormData(), essence = contentType.split(";", 1)[0].trim().toLowerCase();
  if (essence === "application/x-www-form-urlencoded") {
    for (const [name, value] of new (library("url").URLSearchParams)(native.text(data))) form.append(name, value);
  } else if (essence === "multipart/form-data") {
    for (const [name, content, filename, type] of native.formParts(data, contentType)) {
      form.append(unescape(name), filename === undefined ? native.text(content) : new blobs.File([content], unescape(filename), { type }));
    }
  } else {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  return form;
};
