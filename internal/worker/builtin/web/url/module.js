const { error, invalidType } = native;
const own = library("url");
const { URL, isURL } = own;

function refuseWindows(options) {
  if (options?.windows) throw error("TypeError", "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", 'The option "windows" is not supported');
}

function fileURLToPath(url, options = undefined) {
  refuseWindows(options);
  if (typeof url === "string") url = new URL(url);
  if (!isURL(url)) throw invalidType("path", "of type string or an instance of URL", url);
  if (url.protocol !== "file:") throw error("TypeError", "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "") throw error("TypeError", "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  if (url.pathname.toLowerCase().includes("%2f")) {
    throw error("TypeError", "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  }
  return decodeURIComponent(url.pathname);
}

function pathToFileURL(path, options = undefined) {
  refuseWindows(options);
  if (typeof path !== "string") throw invalidType("path", "of type string", path);
  let full = native.cleanPath(path[0] === "/" ? path : `${library("process").process.cwd?.() ?? ""}/${path}`);
  if (path.endsWith("/") && full !== "/") full += "/";
  return new URL(`file://${native.percentEncode(full, "!$&'()*+,-./:;=@_")}`);
}

function domainToASCII(domain) {
  if (arguments.length === 0) throw native.missing("domain");
  return native.domainToASCII(`${domain}`);
}

function domainToUnicode(domain) { return native.domainToUnicode(domainToASCII(...arguments)); }

function format(url, options = undefined) {
  if (!isURL(url)) return own.legacy.format(url);
  if (options && typeof options !== "object") throw invalidType("options", "of type object", options);
  const copy = new URL(url), dropped = (name) => !(options?.[name] ?? true);
  if (dropped("fragment")) copy.hash = "";
  if (dropped("search")) copy.search = "";
  if (dropped("auth")) copy.username = copy.password = "";
  if (!options?.unicode || !copy.hostname) return copy.href;
  const { href, hostname } = copy, start = copy.username || copy.password ? href.indexOf("@") + 1 : copy.protocol.length + 2;
  return href.slice(0, start) + native.domainToUnicode(hostname) + href.slice(start + hostname.length);
}

function urlToHttpOptions(url) {
  if (typeof url !== "object" || url === null) throw invalidType("url", "of type object", url);
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = Object.assign(Object.create(null), url, {
    protocol,
    hostname: hostname?.[0] === "[" ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: (pathname ?? "") + (search ?? ""),
    href,
  });
  if (port !== "") options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

function Url() {
  for (const name of "protocol slashes auth host port hostname hash search query pathname path href".split(" ")) this[name] = null;
}
Url.prototype.format = function () { return own.legacy.format(this); };
Url.prototype.resolve = function (to) { return own.legacy.resolve(this, to); };

exports.fileURLToPath = fileURLToPath;
exports.url = {
  Url,
  parse: (url, parseQuery, slashesDenoteHost) => own.legacy.parse(url, parseQuery, slashesDenoteHost),
  resolve: (from, to) => own.legacy.resolve(from, to),
  format,
  URL,
  URLSearchParams: own.URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  urlToHttpOptions,
};
