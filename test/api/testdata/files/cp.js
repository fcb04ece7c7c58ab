// cp in its three forms. cp.txt is what Node 26 prints in an empty directory.
const fs = require("fs"), { promisify } = require("util"), { basename } = require("path");

const tree = () => fs.readdirSync("to", { recursive: true }).sort().map((name) => (fs.statSync(`to/${name}`).isFile() ? `${name}=${fs.readFileSync(`to/${name}`)}` : name));
const recursive = true;
const cases = [
  ["from/a", "to/new/deep/a"],
  ["from/a", "to/a"],
  ["from/a", "to/a", { force: false }],
  ["from/a", "to/a", { force: false, errorOnExist: true }],
  ["from/a", "to/a", { errorOnExist: true }],
  ["from/a", "to/a", { mode: fs.constants.COPYFILE_EXCL }],
  ["from/a", "./from/a"],
  ["from/a", "to"],
  ["from/none", "to/none"],
  ["from", "to"],
  ["from", "to", { recursive }],
  ["from/", "to/new/deep/", { recursive }],
  ["from", "to", { recursive, force: false }],
  ["from/sub", "to", { recursive, force: false, errorOnExist: true }],
  ["from", "to/a", { recursive }],
  ["from", "from/sub/in", { recursive }],
  ["from/sub", "from/sub2", { recursive }],
  ["from", "to", { recursive, filter: (from, to) => basename(from) !== "sub" && to.startsWith("to") }],
  ["from", "to/new/deep", { recursive, filter: () => false }],
  ["from", "to", { recursive, filter: async (from) => basename(from) !== "a" }],
  ["from", "to", { recursive: 1 }],
  ["from", "to", { filter: 1 }],
  ["from", "to", "utf8"],
];

(async () => {
  for (const [form, cp] of [["sync", fs.cpSync], ["promise", fs.promises.cp], ["callback", promisify(fs.cp)]]) {
    for (const args of cases) {
      for (const dir of ["from", "to"]) fs.rmSync(dir, { recursive, force: true });
      for (const dir of ["from/sub/empty", "to"]) fs.mkdirSync(dir, { recursive });
      for (const [path, text] of [["from/a", "new"], ["from/sub/b", "b"], ["to/a", "old"]]) fs.writeFileSync(path, text);
      let outcome;
      try {
        outcome = await cp(...args);
      } catch (error) {
        outcome = error.code;
      }
      console.log(form, JSON.stringify(args), outcome, tree().join(" "));
    }
  }
})();
