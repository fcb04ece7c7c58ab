const path = require("path");
let seed = 7;
const pick = (list) => list[((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 12) % list.length];
const make = (pieces) => Array.from({ length: pick([0, 1, 2, 3, 4, 5, 6]) }, () => pick(pieces)).join("");
const any = () => make(["/", "/", "/", ".", "..", "a", "bc", ".js", "é", "x.y", " "]);
for (let i = 0; i < 400; i++) {
  const a = any(), b = any();
  console.log(JSON.stringify([a, b, path.normalize(a), path.join(a, b), path.resolve("/w/d", a, b), path.relative(`/${a}`, `/${b}`),
    path.dirname(a), path.basename(a), path.extname(a), path.isAbsolute(a), Object.values(path.parse(a)), path.format(path.parse(a))]));
}
const files = ["a.js", "src/a.js", "src/x/b.ts", "/src/a.js", ".env", "src/.git/a.js", "src/", "src", "./a.js", "../a.js", "b1.md", ""];
for (const glob of ["*", "**", "*.js", "**/*.js", "src/**", "src/*", "src/**/*.{js,ts}", "/src/*", ".*", "?.js", "[a-b]*", "[!a]*", "./*.js", "src", "*/", "{a,b{1,2}}.*"]) {
  console.log(glob, files.filter((file) => path.matchesGlob(file, glob)).join("|"));
}
