// A response's body that the host is still receiving. Nothing is asked for until the script
// reads, so one that is never read does not keep the run alive.

const { Source } = library("fetch");

// A Download is a list of chunks that knows only its tail: what every clone has read is garbage.
class Download {
  open = true;
  failure; // { reason }
  cursors = 1;
  cloned = false;
  counted = false; // the host has been asked once, and so has counted the first chunk
  watchers = [];
  #tail;
  #asking;
  #wake;

  constructor(link, ended) {
    this.link = link;
    this.ended = ended;
  }

  begin(chunk) { return new Cursor(this, { next: (this.#tail = { chunk, next: undefined }) }); }

  // more settles once the host has answered, which may be with nothing.
  more(whole) {
    this.link.check();
    return (this.#asking ??= new Promise((resolve) => {
      this.#wake = resolve;
      this.link.read(whole, (open, chunk) => {
        this.#tail = this.#tail.next = { chunk, next: undefined };
        this.#asking = undefined;
        this.counted = true;
        if (!open) this.#end();
        resolve();
      }, (reason) => this.fail(reason));
    }));
  }

  #end(reason) {
    this.open = false;
    this.ended(reason);
    this.#wake?.();
  }

  fail(reason) {
    if (!this.open) return;
    this.failure = { reason };
    this.#end(reason);
    for (const controller of this.watchers) controller.error(reason);
  }

  release(reason) {
    if (--this.cursors > 0 || !this.open) return;
    this.link.close();
    this.#end(reason);
  }
}

// A Cursor is the place that one Response has reached.
class Cursor extends Source {
  constructor(download, at) {
    super();
    this.download = download;
    this.at = at;
  }

  // next gives an ArrayBuffer that is not empty, or undefined at the end.
  async next(whole) {
    for (const { download } = this; this.at !== undefined;) {
      if (download.failure) throw download.failure.reason;
      const { next } = this.at;
      if (next !== undefined && download.counted) {
        const { chunk } = (this.at = next);
        if (chunk.byteLength > 0) return download.cloned ? native.copy(chunk) : chunk;
      } else if (download.open) {
        await download.more(whole);
      } else {
        break;
      }
    }
    return undefined;
  }

  async whole() {
    const chunks = [];
    for (let chunk; (chunk = await this.next(true));) chunks.push(chunk);
    return native.join(chunks);
  }

  open() {
    const { download } = this;
    return new (library("streams").ReadableStream)({
      type: "bytes",
      start(controller) {
        if (download.failure) controller.error(download.failure.reason);
        else download.watchers.push(controller);
      },
      pull: async (controller) => {
        const chunk = await this.next(false);
        if (this.at === undefined) return;
        if (chunk) return controller.enqueue(new Uint8Array(chunk));
        controller.close();
        controller.byobRequest?.respond(0);
      },
      cancel: (reason) => {
        this.at = undefined;
        download.release(reason);
      },
    });
  }

  clone() {
    this.download.cursors++;
    this.download.cloned = true;
    return new Cursor(this.download, this.at);
  }
}

exports.Download = Download;
