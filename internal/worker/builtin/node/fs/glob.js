// glob, made of listings. The search is a generator that yields its requests, so the three forms share it.
const { Dirent, DIRECTORY, sendAll, startAll, unsupported, toCallback, toPath } = library("fs").core;
const { join, resolve, dirname, basename, matchesGlob } = native.module("path");
const MAX_EXPANSIONS = 4096;
const absent = ["ENOENT", "ENOTDIR"];
const isWild = (segment) => /[*?[({]/.test(segment);

function toPatterns(value, name) {
  const patterns = typeof value === "string" ? [value] : value;
  if (!Array.isArray(patterns) || patterns.some((each) => typeof each !== "string")) throw native.invalidType(name, "of type string", value);
  return patterns;
}

function expandBraces(pattern) {
  const pending = [pattern], expanded = [];
  for (const each of pending) {
    const braces = /\{([^{}]*,[^{}]*)\}/.exec(each);
    if (!braces) expanded.push(each);
    else for (const choice of braces[1].split(",")) pending.push(each.slice(0, braces.index) + choice + each.slice(braces.index + braces[0].length));
    if (pending.length > MAX_EXPANSIONS) throw unsupported(`A glob with more than ${MAX_EXPANSIONS} expansions`);
  }
  return expanded;
}

class Search {
  listings = new Map(); // of [name, kind] lists, by directory
  found = new Map(); // of kinds, by path

  constructor(patterns, options) {
    const { cwd, exclude, withFileTypes } = options ?? {};
    this.patterns = toPatterns(patterns, "patterns").flatMap(expandBraces);
    this.cwd = toPath(cwd || ".", "options.cwd");
    this.withFileTypes = withFileTypes;
    this.exclude = exclude == null || typeof exclude === "function" ? exclude : toPatterns(exclude, "options.exclude");
  }

  locate(path) {
    return path.startsWith("/") || this.cwd === "." ? path : path === "." ? this.cwd : `${this.cwd}/${path}`;
  }
  dirent(path, kind) {
    const located = this.cwd === "." ? resolve(path) : join(this.locate(path));
    return new Dirent(basename(located), kind, dirname(located));
  }
  excludes(path, name, kind) {
    const { exclude } = this;
    if (typeof exclude !== "function") return exclude?.some((pattern) => matchesGlob(resolve(this.cwd, path), resolve(this.cwd, pattern)));
    return this.withFileTypes ? exclude(this.dirent(path, kind)) : exclude(name) || (path !== name && exclude(path));
  }

  // list gives undefined for what is no directory. A recursive listing spares the operations of those below it.
  *list(dir, recursive) {
    const { listings } = this;
    if (!listings.has(dir)) {
      const result = yield { op: "readdir", path: this.locate(dir), recursive, absent, finish: (all) => all };
      listings.set(dir, result && []);
      result?.paths.forEach((below, i) => {
        const path = join(dir, below), kind = result.kinds[i];
        listings.get(dirname(path)).push([basename(path), kind]);
        if (recursive && kind === DIRECTORY) listings.set(path, []);
      });
    }
    return listings.get(dir);
  }

  // walk matches segments from index on, below dir. seen keeps several "**" from going over the same ground.
  *walk(dir, segments, index, seen) {
    if (seen.has(`${index} ${dir}`)) return;
    seen.add(`${index} ${dir}`);
    const segment = segments[index], last = index === segments.length - 1, deep = segment === "**";
    if (segment === ".." && !last) return yield* this.walk(join(dir, segment), segments, index + 1, seen);
    const entries = yield* this.list(dir, deep && !this.exclude);
    if (!entries) return;
    if (segment === "" || segment === ".." || (deep && last)) this.found.set(join(dir, segment === ".." ? segment : "."), DIRECTORY);
    else if (deep) yield* this.walk(dir, segments, index + 1, seen);
    const wild = isWild(segment);
    for (const [name, kind] of entries) {
      if (deep ? name.startsWith(".") : wild ? !matchesGlob(name, segment) : name !== segment) continue;
      const path = join(dir, name);
      if (this.exclude && this.excludes(path, name, kind)) continue;
      if (last) this.found.set(path, kind);
      if (kind === DIRECTORY && (deep || !last)) yield* this.walk(path, segments, deep ? index : index + 1, seen);
    }
  }

  *run() {
    for (const pattern of this.patterns.filter(Boolean)) {
      const segments = pattern.split("/"), firstWild = segments.findIndex(isWild);
      if (firstWild >= 0) {
        const rest = segments.slice(firstWild).filter((each, i, all) => each !== "." && (each !== "" || i === all.length - 1));
        yield* this.walk(join(pattern.startsWith("/") ? "/" : ".", ...segments.slice(0, firstWild)), rest, 0, new Set());
        continue;
      }
      const path = join(pattern.startsWith("/") ? "/" : ".", ...segments);
      const kind = yield { op: "lstat", path: this.locate(pattern), absent, finish: (result) => result.kind };
      if (kind !== undefined && !this.excludes(path, basename(path), kind)) this.found.set(path, kind);
    }
    return [...this.found.keys()].sort().map((path) => (this.withFileTypes ? this.dirent(path, this.found.get(path)) : path));
  }
}

const globSync = (patterns, options) => sendAll(new Search(patterns, options).run());
const drive = (search) => startAll(search.run());

function glob(...args) {
  const callback = toCallback(args.pop());
  drive(new Search(...args)).then((matches) => native.nextTick(callback, null, matches), (error) => native.nextTick(callback, error));
}

function iterate(patterns, options) {
  let matches;
  const search = async () => (await drive(new Search(patterns, options))).values();
  return {
    next: async () => (await (matches ??= search())).next(),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

exports.globs = { glob, globSync, iterate };
