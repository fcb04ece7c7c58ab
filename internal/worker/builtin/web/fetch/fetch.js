const { Headers, byteString, cloneHeaders, custom, immutableHeaders, isObject, isToken, listHeaders, need } = native.headers();

const redirectModes = ["follow", "manual", "error"]; // in the order of wire.RedirectMode
const redirectStatuses = [301, 302, 303, 307, 308];
const nullBodyStatuses = [204, 205, 304];

function unsupported(what, instead) {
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

const parts = () => library("fetch");

// A Source is a body's data while that is still to come. It has whole(), which promises an
// ArrayBuffer; open(), which gives a ReadableStream; and clone().
class Source {}

// A Body's data is null, a Source, or a string or an ArrayBuffer. Those two are never
// given to the script, so clones can share them.
class Body {
  #taken = false;
  #stream;
  constructor(data, stream = undefined) {
    this.data = data;
    this.#stream = stream;
  }

  // from also gives headers the Content-Type that source implies.
  static from(source, headers) {
    if (source === undefined || source === null) return new Body(null);
    let data, type = "text/plain;charset=UTF-8";
    if (isObject(source)) {
      if ((data = native.copy(source)) !== undefined) return new Body(data);
      const blobs = native.loaded("blob") ? library("blob") : undefined;
      if (native.loaded("url") && source instanceof library("url").URLSearchParams) {
        type = "application/x-www-form-urlencoded;charset=UTF-8";
      } else if (blobs?.isBlob(source)) {
        data = native.copy(blobs.blobBytes(source));
        type = source.type;
      } else if (blobs?.isFormData(source)) {
        ({ data, type } = parts().encodeForm(source));
      } else if (typeof source[Symbol.asyncIterator] === "function") {
        data = new (parts().Piped)(source);
        return new Body(data, data.open());
      }
    }
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    return new Body(data ?? `${source}`);
  }

  get stream() { return this.data === null ? null : (this.#stream ??= parts().streamOf(this)); }
  get used() { return this.#taken || (this.#stream !== undefined && library("streams").isDisturbed(this.#stream)); }
  get unusable() { return this.used || this.#stream?.locked === true; }

  // take gives the data to one reader, and leaves the stream locked.
  take() {
    if (this.unusable) throw new TypeError("Body is unusable: Body has already been read");
    const { data } = this;
    if (data === null) return "";
    this.#taken = true;
    this.data = "";
    if (data.stream === undefined) this.#stream?.getReader(); // a Piped locks it by reading
    return data;
  }

  // read gives convert the whole of the data.
  read(convert) {
    const data = this.take();
    return data instanceof Source ? data.whole().then(convert) : convert(data);
  }

  clone() {
    const { data } = this, copy = data instanceof Source ? data.clone() : data;
    if (data?.stream !== undefined) this.#stream = data.stream;
    return new Body(copy, copy?.stream);
  }
}

function mixInBody(target, stateOf) {
  const typeOf = (object) => stateOf(object).headers.get("content-type") ?? "";
  const members = {
    get body() { return stateOf(this).body.stream; },
    get bodyUsed() { return stateOf(this).body.used; },
    async text() { return stateOf(this).body.read(native.text); },
    async json() { return stateOf(this).body.read((data) => JSON.parse(native.text(data))); },
    async arrayBuffer() { return stateOf(this).body.read(native.copy); },
    async bytes() { return stateOf(this).body.read((data) => new Uint8Array(native.copy(data))); },
    async blob() {
      return stateOf(this).body.read((data) => new (library("blob").Blob)([data], { type: typeOf(this).split(";").map((s) => s.trim()).join(";") }));
    },
    async formData() { return stateOf(this).body.read((data) => parts().decodeForm(data, typeOf(this))); },
    textStream() { return (stateOf(this).body.stream ?? new Body("").stream).pipeThrough(new (library("streams").TextDecoderStream)()); },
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
    if (inherited && source.body.unusable) {
      throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
    }
    const { duplex } = init;
    if (duplex !== undefined && `${duplex}` !== "half") {
      throw new TypeError(`Request constructor: ${duplex} is not an accepted type. Expected one of half.`);
    }
    if (inherited) {
      const data = source.body.take();
      state.body = new Body(data, data.stream);
      return;
    }
    const { data } = (state.body = Body.from(body, state.headers));
    // The body of another Request or Response may be passed on without duplex, and is then sent whole.
    state.streamed = data instanceof Source && duplex !== undefined;
    if (data instanceof Source && !state.streamed && !data.owner) {
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    }
  }

  get signal() {
    const { signal } = this.#state;
    return (this.#signal ??= library("eventtarget").AbortSignal.any(signal ? [signal] : []));
  }
  get duplex() { return "half"; }
  clone() {
    const state = this.#state;
    if (state.body.unusable) throw new TypeError("unusable");
    const clone = new Request(state.url);
    clone.#state = { __proto__: null, ...state, headers: cloneHeaders(state.headers), body: state.body.clone() };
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
    if (state.body.unusable) throw new TypeError("Response.clone: Body has already been consumed.");
    return responseOf({ ...state, headers: cloneHeaders(state.headers), body: state.body.clone() });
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
  mixInBody(target, stateOf);
  native.publish(target);
}

function fetch(input, init = undefined) {
  return new Promise((resolve, reject) => {
    const { method, url, headers, body, redirect, signal, integrity, streamed } = requestState(new Request(input, init));
    if (integrity) throw unsupported("The integrity option", "Hash the body with node:crypto.");
    if (signal?.aborted) throw signal.reason;

    const [sent] = url.split("#", 1);
    let link, download, stopUpload, over = false;
    // end comes when the request has failed, or the last of its response has arrived.
    const end = (reason) => {
      over = true;
      signal?.removeEventListener("abort", aborted);
      stopUpload?.(reason);
    };
    const failed = (reason) => {
      end(reason);
      reject(reason);
      download?.fail(reason);
    };
    const abandon = (reason) => {
      link?.close();
      failed(reason);
    };
    const aborted = () => abandon(signal.reason);
    const received = (open, data, status, statusText, list, location) => {
      const empty = method === "HEAD" || nullBodyStatuses.includes(status);
      if (open && !empty) {
        download = new (parts().Download)(link, end);
        data = download.begin(data);
      } else {
        if (open) link.close();
        end();
      }
      resolve(responseOf({
        type: "basic", url: location || sent, redirected: location !== "", status, statusText, headers: immutableHeaders(list),
        body: new Body(empty ? null : data),
      }));
    };
    const send = (data, fulfil = received) => {
      if (!over) link = native.send(method, sent, listHeaders(headers), data, redirectModes.indexOf(redirect), streamed, fulfil, failed);
      return link;
    };

    if (streamed) stopUpload = parts().upload(body.data.open(), send, received, failed, abandon);
    else if (body.data instanceof Source) body.data.whole().then((data) => send(data), failed);
    else send(body.data);
    signal?.addEventListener("abort", aborted);
  });
}

Object.assign(exports, { fetch, Headers, Request, Response, Source });
