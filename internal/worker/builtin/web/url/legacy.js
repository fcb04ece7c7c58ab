// Node's API from before the URL standard: lenient, and able to hold a relative reference.
const { error, invalidType } = native;
const own = library("url");
const { Url } = own.url;

const isSlashed = (protocol) => /^(?:https?|ftp|gopher|file|wss?):$/.test(protocol);
const escapeCharacter = (c) => native.percentEncode(c, "");

// cut splits text before the first mark. The second part is null if there is none.
function cut(text, mark) {
  const at = text.indexOf(mark);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at)];
}

// readAuthority fills in auth, host, port and hostname, and returns what follows them.
function readAuthority(url, text, input) {
  let [authority] = /^[^/?#]*/.exec(text);
  const tail = text.slice(authority.length);
  authority = authority.replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const [host] = /^[^ "%';<>\\^`{|}]*/.exec(authority.slice(at + 1));
  const port = /:(\d*)$/.exec(host);
  let name = (port ? host.slice(0, port.index) : host).toLowerCase();
  const bracketed = name[0] === "[" && name.endsWith("]");
  if (!bracketed && name.includes(":")) {
    throw native.invalidValue("url", input, "Invalid port in url");
  }
  if (name.length > 255) name = "";
  const international = /[^\0-\x7f]/.test(name);
  if (international) name = native.domainToASCII(name);
  if ((international && name === "") || (!bracketed && /[\0[\]]/.test(name))) {
    throw Object.assign(error("TypeError", "ERR_INVALID_URL", "Invalid URL"), { input });
  }
  url.port = port?.[1] || null;
  url.host = url.port ? `${name}:${url.port}` : name;
  url.hostname = bracketed ? name.slice(1, -1) : name;
  const rest = authority.slice(at + 1 + host.length) + tail;
  return bracketed && rest[0] !== "/" ? `/${rest}` : rest;
}

function parse(input, parseQuery, slashesDenoteHost) {
  if (input instanceof Url) return input;
  if (typeof input !== "string") throw invalidType("url", "of type string", input);
  const url = new Url();
  let rest = input.trim().replace(/^[^?#]*/, (head) => head.replaceAll("\\", "/"));
  // Node leaves a plain path unescaped.
  const plain = !slashesDenoteHost && /^\/(?!\/\/)[^#\s]*$/.test(rest) && !cut(rest, "?")[0].includes("@");
  if (!plain) {
    url.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
    rest = rest.slice(url.protocol?.length);
    if (url.protocol !== "javascript:") {
      if (rest.startsWith("//") && (slashesDenoteHost || url.protocol || /^\/\/[^@/]+@[^@/]/.test(rest))) {
        url.slashes = true;
        rest = rest.slice(2);
      }
      if (url.slashes || (url.protocol && !isSlashed(url.protocol))) rest = readAuthority(url, rest, input);
      rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, escapeCharacter);
    }
  }
  [rest, url.hash] = cut(rest, "#");
  [rest, url.search] = cut(rest, "?");
  url.query = url.search?.slice(1) ?? null;
  if (parseQuery) url.query = own.querystring.parse(url.query);
  url.pathname = rest || (isSlashed(url.protocol) && url.hostname ? "/" : null);
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = plain ? url.path : format(url);
  return url;
}

function format(url) {
  if (typeof url === "string") url = parse(url);
  if (typeof url !== "object" || url === null) throw invalidType("urlObject", "one of type object or string", url);
  const starting = (mark, text) => (!text ? "" : text[0] === mark ? text : mark + text);
  let protocol = url.protocol || "";
  if (protocol && !protocol.endsWith(":")) protocol += ":";

  let host = url.host || "";
  if (!host && url.hostname) {
    host = url.hostname.includes(":") && url.hostname[0] !== "[" ? `[${url.hostname}]` : url.hostname;
    if (url.port) host += `:${url.port}`;
  }
  if (host && url.auth) host = `${native.percentEncode(url.auth, "!'()*-.:_~")}@${host}`;

  let pathname = (url.pathname || "").replace(/[#?]/g, escapeCharacter);
  if (url.slashes || (host && isSlashed(protocol))) {
    host = `//${host}`;
    pathname = starting("/", pathname);
  } else if (protocol === "file:") {
    host = "//";
  }
  const search = url.search || (url.query && typeof url.query === "object" ? own.querystring.stringify(url.query) : "");
  return protocol + host + pathname + starting("?", search.replaceAll("#", "%23")) + starting("#", url.hash);
}

// withoutDots resolves "." and "..". Only a relative path may keep ".." at its start.
function withoutDots(path) {
  const rooted = path[0] === "/", segments = path.slice(+rooted).split("/"), kept = [];
  for (const segment of segments) {
    if (segment !== ".." && segment !== ".") kept.push(segment);
    else if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (segment === ".." && !rooted) kept.push(segment);
  }
  if (path.endsWith("/.") || path.endsWith("/..")) kept.push("");
  return (rooted ? "/" : "") + kept.join("/");
}

// resolve follows section 5.2 of RFC 3986.
function resolve(from, to) {
  const base = parse(from, false, true), reference = parse(to, false, true);
  if (reference.protocol && reference.protocol !== base.protocol) return reference.href;
  const result = { ...base, search: reference.search, hash: reference.hash };
  if (reference.host || reference.slashes) {
    const { slashes, auth, host, hostname, pathname } = reference;
    Object.assign(result, { slashes, host, hostname, pathname, auth: auth ?? (host === base.host ? base.auth : null) });
    if (host && isSlashed(result.protocol)) result.pathname ??= "/";
  } else if (!reference.pathname) {
    result.search ??= base.search;
  } else if (reference.pathname[0] === "/") {
    result.pathname = reference.pathname;
  } else {
    const path = base.pathname ?? (base.host ? "/" : "");
    result.pathname = path.slice(0, path.lastIndexOf("/") + 1) + reference.pathname;
  }
  result.pathname &&= withoutDots(result.pathname);
  return format(result);
}

exports.legacy = { parse, format, resolve };
