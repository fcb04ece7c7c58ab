import path, { join, basename, sep } from "node:path";
import posix from "path/posix";
console.log(posix === path, path.posix === path, sep, path.delimiter, join(), path.parse("/home/u/a.tar.gz"), path.toNamespacedPath("a"));
console.log(basename("/a/b.js", ".js"), basename("/a/.js", ".js"), basename(".js", ".js"), basename("a/b.js/", "s"), basename("a.JS", ".js"));
console.log(path.format({ name: "a", ext: "js" }), path.format({ root: "/", base: "b", name: "c" }), path.format({ dir: "d", root: "/" }));
console.log(path.relative(path.resolve(), path.resolve("a/../b")), path.relative("a", "b/c"), path.resolve(1, "/a"));
for (const fn of [() => join("a", 1), () => path.resolve("a", null), () => basename("a", 1), () => path.relative("a"), () => path.format("a"), () => path.parse()]) {
  try { fn(); } catch (e) { console.log(e.name, e.code, e.message); }
}
