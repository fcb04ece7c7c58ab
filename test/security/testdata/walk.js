// Follows every property, accessor and prototype from the globals, the modules, and
// one of each value that only syntax or a call can make.
const isObject = (v) => Object(v) === v;
const attempt = (fn) => {
  try {
    return fn();
  } catch (error) {
    return error;
  }
};

const globals = [...new Set([...Object.getOwnPropertyNames(globalThis), ...input.globals])].sort();
const named = [...globals.map((name) => [name, globalThis[name]]), ...input.modules.map((name) => [`node:${name}`, require(name)])];
const members = (v) => (isObject(v) && v !== globalThis ? Object.getOwnPropertyNames(v).sort() : []);
const surface = named.map(([name, v]) =>
  [name, ...members(v).filter((key) => !["length", "name", "prototype"].includes(key))].join(" "),
);

const made = [
  async () => {},
  function* () {},
  async function* () {},
  (function* () {})(),
  (async function* () {})(),
  (function () {
    return arguments;
  })(),
  [].values(),
  [].values().map((x) => x),
  ""[Symbol.iterator](),
  new Map().keys(),
  new Set().keys(),
  "a".matchAll(/a/g),
  attempt(() => null.x),
  attempt(() => require("missing")),
  attempt(() => require("fs").readFileSync("a")),
  await fetch("https://example.com").catch((e) => e),
  await tools.missing().catch((e) => e),
  await import("path"),
  import.meta,
  setTimeout(() => {}),
  setImmediate(() => {}),
  new URL("https://example.com/?a").searchParams.keys(),
  new Request("https://example.com", { method: "POST", body: "a" }),
  new Response("a").headers.keys(),
  AbortSignal.abort(),
  require("crypto").createHash("md5"),
  await crypto.subtle.importKey("raw", Buffer.from("k"), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]),
  new Intl.DateTimeFormat(),
  new Intl.NumberFormat(),
  new Intl.Segmenter().segment("a")[Symbol.iterator](),
  new TextDecoder(),
  performance.mark("a"),
];

const paths = new Map();
const faults = [];
const visit = (path, v) => {
  if (isObject(v)) {
    if (!paths.has(v)) paths.set(v, path);
  } else if (typeof v === "string" && /github\.com|\.go\b|golang|\bgoja\b/i.test(v)) {
    faults.push(`${path} tells of Go: ${v.slice(0, 200)}`);
  }
};
named.forEach(([name, v]) => visit(name, v));
made.forEach((v, i) => visit(`made[${i}]`, v));

for (const [object, path] of paths) {
  visit(`${path}.__proto__`, Object.getPrototypeOf(object));
  for (const key of Reflect.ownKeys(object)) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
    const read = get && attempt(() => get.call(object));
    if (read instanceof Promise) read.catch(() => {});
    // The error of a getter would lead to another getter, for ever.
    for (const v of [value, get, set, read instanceof Error ? undefined : read]) visit(`${path}.${String(key)}`, v);
  }
  if (typeof object === "function" && /^(eval|(Async)?(Generator)?Function)$/.test(object.name)) {
    if (!(attempt(() => object("1")) instanceof EvalError)) faults.push(`${path} compiles`);
  }
}
return { surface, faults, objects: paths.size };
