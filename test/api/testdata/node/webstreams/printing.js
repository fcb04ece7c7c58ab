let controller;
const start = (c) => void (controller = c);

const readable = new ReadableStream({ start });
console.log(readable, controller, readable.getReader(), Object.keys(readable), String(readable));
const bytes = new ReadableStream({ type: "bytes", start }), reader = bytes.getReader({ mode: "byob" });
reader.read(new Uint8Array(2));
console.log(bytes, controller, reader, controller.byobRequest);
const writable = new WritableStream({ start });
console.log(writable, controller, writable.getWriter());
console.log(new TransformStream(), new TextEncoderStream(), new TextDecoderStream("utf-16le", { fatal: true }));
console.log(new CountQueuingStrategy({ highWaterMark: 1 }), new ByteLengthQueuingStrategy({ highWaterMark: 2 }));

const form = new FormData(), file = new File(["a"], "n", { lastModified: 1 });
console.log(form, new Blob(["é"], { type: "X/y" }), file, { a: { b: { blob: new Blob(), file } } });
form.append("a", 1);
form.append("a", file);
form.append("b", "2");
console.log(form, form.entries());

const web = require("node:stream/web");
for (const name of Object.keys(web).sort()) if (name !== "ReadableStreamTee") console.log(name, web[name] === globalThis[name]);
