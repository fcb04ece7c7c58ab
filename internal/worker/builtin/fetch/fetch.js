const { Headers, byteString, cloneHeaders, custom, immutableHeaders, isObject, isToken, listHeaders, need } = native.headers();

const redirectModes = ["follow", "manual", "error"]; // in the order of wire.RedirectMode
const redirectStatuses = [301, 302, 303, 307, 308];
const nullBodyStatuses = [204, 205, 304];

function unsupported(what, instead = "Use text(), json(), bytes() or arrayBuffer().") {
  return Object.assign(new TypeError(`${what} is not supported in this sandbox. ${instead}`), { code: "ERR_NOT_SUPPORTED" });
}

function dictionary(init) {
  if (init === undefined || init === null) return { __proto__: null };
  if (!isObject(init)) throw new TypeError(`Expected ${String(init)} to be one of: Null, Undefined, Object.`);
  return init;
}

// plainURL matches URLs that parsing would not change, provided that they have
// no dot segment and no punycode.
const plainURL = /^https?:\/\/(?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*\/[\w.~/,:@+=-]*(?:\?[\w.~/,:@+=&%-]*)?$/;

function parseURL(input) {
  const text = `${input}`;
  if (plainURL.test(text) && !text.includes("/.") && !text.includes("xn--")) return { __proto__: null, href: text };
  try {
    return new (library("url").URL)(text);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

// A Stream stands where Node has a ReadableStream, so that testing for a body,
// discarding it and passing it on all work.
class Stream {
  #body;
  constructor(body) { this.#body = body; }
  static bodyOf(v) { return #body in v ? v.#body : undefined; }
  get locked() { return this.#body.used; }
  async cancel() { this.#body.take(); }
  [custom](depth, options, inspect) {
    const { used } = this.#body;
    return `ReadableStream ${inspect({ locked: used, state: used ? "closed" : "readable", supportsBYOB: true }, options)}`;
  }
}
const asyncIterator = Symbol.asyncIterator ?? Symbol.for("Symbol.asyncIterator");
for (const method of ["getReader", "pipeThrough", "pipeTo", "tee", "values", asyncIterator, Symbol.iterator]) {
  Stream.prototype[method] = () => { throw unsupported("Reading a body as a ReadableStream"); };
}

// A Body's data is null, a string or an ArrayBuffer. It is never given to the
// script, so clones can share it.
class Body {
  used = false;
  #stream;
  constructor(data) { this.data = data; }

  // from also gives headers the Content-Type that source implies.
  static from(source, headers) {
    if (source === undefined || source === null) return new Body(null);
    let type = "text/plain;charset=UTF-8";
    if (isObject(source)) {
      const data = native.copy(source) ?? Stream.bodyOf(source)?.take();
      if (data !== undefined) return new Body(data);
      const tag = source[Symbol.toStringTag], instead = "Send a string, bytes or URLSearchParams.";
      if (tag === "Blob" || tag === "File" || tag === "FormData") throw unsupported(`A ${tag} body`, instead);
      if (source.getReader || source[asyncIterator]) throw unsupported("A ReadableStream or async iterable body", instead);
      if (native.loaded("url") && source instanceof library("url").URLSearchParams) {
        type = "application/x-www-form-urlencoded;charset=UTF-8";
      }
    }
    if (!headers.has("content-type")) headers.set("content-type", type);
    return new Body(`${source}`);
  }

  get stream() { return this.data === null ? null : (this.#stream ??= new Stream(this)); }

  take() {
    if (this.used) throw new TypeError("Body is unusable: Body has already been read");
    const { data } = this;
    if (data !== null) {
      this.used = true;
      this.data = "";
    }
    return data ?? "";
  }
}

function mixInBody(target, bodyOf) {
  const members = {
    get body() { return bodyOf(this).stream; },
    get bodyUsed() { return bodyOf(this).used; },
    async text() { return native.text(bodyOf(this).take()); },
    async json() { return JSON.parse(native.text(bodyOf(this).take())); },
    async arrayBuffer() { return native.copy(bodyOf(this).take()); },
    async bytes() { return new Uint8Array(native.copy(bodyOf(this).take())); },
    async blob() { throw unsupported("Blob"); },
    async formData() { throw unsupported("FormData"); },
  };
  Object.defineProperties(target.prototype, Object.getOwnPropertyDescriptors(members));
}

function show(name, object, keys, options, inspect) {
  return `${name} ${inspect(Object.fromEntries(keys.map((key) => [key, object[key]])), options)}`;
}

function requestMethod(given) {
  const method = byteString(given), upper = method.toUpperCase();
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (["CONNECT", "TRACE", "TRACK"].includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"].includes(upper) ? upper : method;
}

// Options that only a browser acts on are kept, as Node keeps them.
const inertOptions = {
  destination: "", referrer: "about:client", referrerPolicy: "", mode: "cors", credentials: "same-origin", cache: "default",
};
const requestDefaults = {
  method: "GET", url: "", headers: undefined, ...inertOptions, redirect: "follow", integrity: "", keepalive: false,
  isReloadNavigation: false, isHistoryNavigation: false,
};

let requestState, responseState;

class Request {
  #state;
  #signal;
  static { requestState = (request) => request.#state; }

  constructor(input, init = undefined) {
    need("Request constructor", arguments.length, 1);
    init = dictionary(init);
    const source = isObject(input) && #state in input ? input.#state : undefined;
    const state = (this.#state = { __proto__: null, ...(source ?? requestDefaults) });
    if (!source) {
      const url = parseURL(input);
      if (url.username || url.password) {
        throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
      }
      state.url = url.href;
    }
    for (const key of ["referrer", "referrerPolicy", "mode", "credentials", "cache", "redirect", "integrity"]) {
      if (init[key] !== undefined) state[key] = `${init[key]}`;
    }
    if (!redirectModes.includes(state.redirect)) {
      throw new TypeError(`${state.redirect} is not an accepted type. Expected one of follow, manual, error.`);
    }
    if (init.keepalive !== undefined) state.keepalive = Boolean(init.keepalive);
    if (init.method !== undefined) state.method = requestMethod(init.method);
    if (init.dispatcher !== undefined) throw unsupported("The dispatcher option", "The host makes all connections.");

    const { signal, headers = source?.headers, body = null } = init;
    if (signal !== undefined) {
      if (signal !== null && !library("eventtarget").isAbortSignal(signal)) {
        throw new TypeError(`RequestInit: Expected signal ("${String(signal)}") to be an instance of AbortSignal.`);
      }
      state.signal = signal;
    }
    state.headers = new Headers(headers);
    const inherited = body === null && source !== undefined && source.body.data !== null;
    if ((body !== null || inherited) && (state.method === "GET" || state.method === "HEAD")) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    if (inherited && source.body.used) {
      throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
    }
    state.body = inherited ? new Body(source.body.take()) : Body.from(body, state.headers);
  }

  get signal() {
    const { signal } = this.#state;
    return (this.#signal ??= library("eventtarget").AbortSignal.any(signal ? [signal] : []));
  }
  get duplex() { return "half"; }
  clone() {
    const state = this.#state;
    if (state.body.used) throw new TypeError("unusable");
    const clone = new Request(state.url);
    clone.#state = { __proto__: null, ...state, headers: cloneHeaders(state.headers), body: new Body(state.body.data) };
    return clone;
  }
  [custom](depth, options, inspect) { return show("Request", this, [...Object.keys(requestDefaults), "signal"], options, inspect); }
}

function responseOf(fields) {
  const response = new Response();
  Object.assign(responseState(response), fields);
  return response;
}

class Response {
  #state;
  static { responseState = (response) => response.#state; }

  constructor(body = null, init = undefined) {
    const { status: given = 200, statusText: text = "", headers } = dictionary(init);
    const status = given & 0xffff, statusText = byteString(text);
    if (status < 200 || status > 599) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (/[\x00-\x08\n-\x1f\x7f]/.test(statusText)) throw new TypeError("Invalid statusText");
    if (body !== null && nullBodyStatuses.includes(status)) {
      throw new TypeError(`Response constructor: Invalid response status code ${status}`);
    }
    this.#state = { __proto__: null, type: "default", url: "", redirected: false, status, statusText, headers: new Headers(headers) };
    this.#state.body = Body.from(body, this.#state.headers);
  }

  static error() { return responseOf({ type: "error", status: 0, headers: immutableHeaders([]) }); }
  static json(data, init = undefined) {
    need("Response.json", arguments.length, 1);
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    const response = new Response(native.copy(text), init), { headers } = response;
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return response;
  }
  static redirect(url, status = 302) {
    need("Response.redirect", arguments.length, 1);
    const { href } = parseURL(url);
    status &= 0xffff;
    if (!redirectStatuses.includes(status)) throw new RangeError(`Invalid status code ${status}`);
    return responseOf({ status, headers: immutableHeaders(["location", href]) });
  }

  get ok() { return this.#state.status >= 200 && this.#state.status <= 299; }
  clone() {
    const state = this.#state;
    if (state.body.used) throw new TypeError("Response.clone: Body has already been consumed.");
    return responseOf({ ...state, headers: cloneHeaders(state.headers), body: new Body(state.body.data) });
  }
  [custom](depth, options, inspect) {
    const keys = ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"];
    return show("Response", this, keys, options, inspect);
  }
}

for (const [target, stateOf, keys] of [
  [Request, requestState, Object.keys(requestDefaults)],
  [Response, responseState, ["type", "url", "redirected", "status", "statusText", "headers"]],
]) {
  for (const key of keys) Object.defineProperty(target.prototype, key, { get() { return stateOf(this)[key]; }, configurable: true });
  mixInBody(target, (object) => stateOf(object).body);
  native.publish(target);
}

function fetch(input, init = undefined) {
  return new Promise((resolve, reject) => {
    const { method, url, headers, body, redirect, signal, integrity } = requestState(new Request(input, init));
    if (integrity) throw unsupported("The integrity option", "Hash the body with node:crypto.");
    if (signal?.aborted) throw signal.reason;

    const [sent] = url.split("#", 1);
    const settle = (how, value) => {
      signal?.removeEventListener("abort", aborted);
      how(value);
    };
    const received = (status, statusText, list, data, location) => settle(resolve, responseOf({
      type: "basic", url: location || sent, redirected: location !== "", status, statusText, headers: immutableHeaders(list),
      body: new Body(method === "HEAD" || nullBodyStatuses.includes(status) ? null : data),
    }));
    const aborted = () => {
      abort();
      settle(reject, signal.reason);
    };
    const abort = native.send(
      method, sent, listHeaders(headers), body.data, redirectModes.indexOf(redirect), received, (error) => settle(reject, error),
    );
    signal?.addEventListener("abort", aborted);
  });
}

Object.assign(exports, { fetch, Headers, Request, Response });
