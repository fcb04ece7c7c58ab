// Writes unicode.txt, whose form unicode.go describes. It needs a Node with the same version of Unicode as these
// packages, in a node_modules that NODE_PATH names:
//
//   regenerate-unicode-properties@10.2.2
//   unicode-property-aliases-ecmascript@2.2.0
//   unicode-property-value-aliases-ecmascript@2.2.1
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const source = "regenerate-unicode-properties";
const version = require(`${source}/unicode-version.js`);
if (!version.startsWith(process.versions.unicode)) throw new Error(`this Node lacks Unicode ${version}`);

const steps = (numbers) => numbers.map((n, i) => (n - (numbers[i - 1] ?? 0)).toString(36)).join(" ");
const namesOf = (name, aliases) => new Set([name, ...aliases.keys().filter((alias) => aliases.get(alias) === name)]);
const { characters: cased } = require(`${source}/Binary_Property/Changes_When_Casemapped.js`);
cased.add(require(`${source}/Binary_Property/Changes_When_Casefolded.js`).characters);

function cases(flags) {
  const all = cased.toArray().filter((c) => flags === "iu" || c <= 0xffff);
  const text = String.fromCodePoint(...all);
  const pairs = all.flatMap((c) => {
    const alike = text.match(new RegExp(String.fromCodePoint(c), `g${flags}`)).map((s) => s.codePointAt(0));
    return alike.length > 1 ? [c, alike.find((other) => other > c) ?? alike[0]] : [];
  });
  return ` case/${flags} \t${steps(pairs)}`;
}

const lines = [`Unicode ${version}. Copyright Unicode, Inc.; Unicode License v3.`, cases("i"), cases("iu")];
const prefixes = { General_Category: "gc=", Script: "sc=", Script_Extensions: "scx=" };
for (const [kind, values] of require(source)) {
  const aliases = prefixes[kind]
    ? require("unicode-property-value-aliases-ecmascript").get(kind)
    : require("unicode-property-aliases-ecmascript");
  for (const value of values) {
    const { characters, strings = [] } = require(`${source}/${kind}/${value}.js`);
    const names = [...namesOf(value, aliases)].map((name) => (prefixes[kind] ?? "") + name);
    lines.push([` ${names.join(" ")} `, steps(characters.data), ...strings].join("\t"));
  }
}
writeFileSync("unicode.txt", `${lines.join("\n")}\n`);
