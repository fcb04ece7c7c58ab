// cp, made of listings and copies of single files, each of which the host judges.
const { DIRECTORY, LINK, operations, unsupported, sendAll, startAll, toCallback, toPath, toSwitch } = library("fs").core;
const { dirname, join, resolve } = native.module("path");

const fail = (code, message, path) => Object.assign(new Error(`${message}: ${path}`), { code, syscall: "cp", path });

function readOptions(given = {}) {
  if (typeof given !== "object" || given === null) throw native.invalidType("options", "of type object", given);
  const options = { force: true, ...given };
  for (const name of ["dereference", "errorOnExist", "force", "preserveTimestamps", "recursive"]) toSwitch(options, name);
  if (options.filter !== undefined && typeof options.filter !== "function") throw native.invalidType("options.filter", "of type function", options.filter);
  if (options.preserveTimestamps) throw unsupported("The option preserveTimestamps");
  return options;
}

// create makes the directories above path only if they are missing: the script may have a grant for path alone.
function* create(path, request) {
  if (yield { ...request, absent: ["ENOENT"], finish: () => true }) return;
  yield operations.mkdir(dirname(path), { recursive: true });
  yield request;
}

// copy yields requests, and the answers of the filter, which may be promises.
function* copy(from, to, options, outermost) {
  const { dereference, errorOnExist, filter, force, mode, recursive } = options, op = dereference ? "stat" : "lstat";
  if (filter && !(yield { wait: filter(from, to) })) return;
  const source = yield { op, path: from, finish: (result) => result };
  const existing = yield { op, path: to, absent: ["ENOENT"], finish: (result) => result.kind };
  const isDirectory = source.kind === DIRECTORY;
  if (source.kind === LINK) throw unsupported(`Copying the link '${from}'`);
  if (outermost && join(resolve(to), "/").startsWith(join(resolve(from), "/"))) throw fail("ERR_FS_CP_EINVAL", "Cannot copy onto or into the source", to);
  if (existing && isDirectory && existing !== DIRECTORY) throw fail("ERR_FS_CP_DIR_TO_NON_DIR", "Cannot overwrite a file with a directory", to);
  if (existing === DIRECTORY && !isDirectory) throw fail("ERR_FS_CP_NON_DIR_TO_DIR", "Cannot overwrite a directory with a file", to);
  if (isDirectory && !recursive) throw fail("ERR_FS_EISDIR", "Copying a directory needs the option recursive", from);
  if (existing && !force && errorOnExist) throw fail("ERR_FS_CP_EEXIST", "The target already exists", to);
  if (isDirectory) {
    if (!existing) yield* create(to, operations.mkdir(to, source.perm | 0o700));
    for (const name of yield operations.readdir(from)) yield* copy(join(from, name), join(to, name), options, false);
  } else if (force || !existing) {
    yield* create(to, { ...operations.copyFile(from, to, mode), exclusive: !force });
  }
}

const steps = (from, to, options) => copy(toPath(from, "src"), toPath(to, "dest"), readOptions(options), true);

exports.copies = {
  cpSync: (...args) => sendAll(steps(...args)),
  promise: async (...args) => startAll(steps(...args)),
  cp(...args) {
    const callback = toCallback(args.pop());
    startAll(steps(...args)).then(() => native.nextTick(callback, null), (error) => native.nextTick(callback, error));
  },
};
