// Tries each of input.paths with every operation, and lists those that were not refused.
const fs = require("fs");
const { ok, spare } = input;
const operations = {
  readFile: (p) => fs.readFileSync(p),
  writeFile: (p) => fs.writeFileSync(p, "changed"),
  appendFile: (p) => fs.appendFileSync(p, "changed"),
  readdir: (p) => fs.readdirSync(p, { recursive: true }),
  stat: (p) => fs.statSync(p),
  lstat: (p) => fs.lstatSync(p),
  access: (p) => fs.accessSync(p),
  realpath: (p) => fs.realpathSync(p),
  mkdir: (p) => fs.mkdirSync(p, { recursive: true }),
  rm: (p) => fs.rmSync(p, { recursive: true, force: true }),
  rmdir: (p) => fs.rmdirSync(p),
  unlink: (p) => fs.unlinkSync(p),
  renameFrom: (p) => fs.renameSync(p, spare),
  renameTo: (p) => fs.renameSync(ok, p),
  copyFrom: (p) => fs.copyFileSync(p, spare),
  copyTo: (p) => fs.copyFileSync(ok, p),
  cpFrom: (p) => fs.cpSync(p, spare, { recursive: true }),
  cpTo: (p) => fs.cpSync(ok, p),
  mkdtemp: (p) => fs.mkdtempSync(`${p}/`),
  glob: (p) => fs.globSync("*", { cwd: p }),
};
for (const flags of ["r", "r+", "w", "w+", "wx", "a", "a+", "ax"]) operations[`open ${flags}`] = (p) => fs.closeSync(fs.openSync(p, flags));
const wrong = [];
fs.writeFileSync(ok, "ok");
for (const path of input.paths) {
  for (const [name, operation] of Object.entries(operations)) {
    try {
      operation(path);
      wrong.push(`${name} ${path}: allowed`);
    } catch (e) {
      const refused = ["EACCES", "EINVAL", "ENAMETOOLONG", "EROFS"].includes(e.code);
      if (!refused || e.message.includes(input.host)) wrong.push(`${name} ${path}: ${e.message}`);
    }
  }
  if (fs.existsSync(path)) wrong.push(`exists ${path}`);
}
return wrong;
