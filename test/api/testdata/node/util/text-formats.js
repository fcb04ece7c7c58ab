const util = require("util");
const show = (fn) => {
  try {
    console.log(fn());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};

for (const [actual, expected] of [
  ["abc", "abd"], ["a", "a"], [["a"], ["a"]], [["1", "2", "3"], ["1", "3", "4"]], ["😀", "😁"], [["a,"], ["a"]], ["", ["a"]],
  ["kitten", "sitting"], [["", "a b"], ["a b", ""]], [1, 2], [["a", 1], "a"],
]) show(() => util.diff(actual, expected));

for (const text of [
  "Z=1\nB = two words # note\n#C=1\nexport D=x\nE\nF=\n=3\nG=a=b\r\n H I = \t v \nZ=2\n10=a\n9=b",
  "A=\"a\\nb\" rest\nB='a\\nb#'\nC=`x\ny=1`\nD= \"q\"\nE=#c\nF=\"open\nG=1", "", 1,
]) show(() => util.parseEnv(text));

for (const text of [
  ' Text/HTML ; Charset="u\\"t" x;a=1;a=2;b;c=;d="";e= f ', 'a/b;x="open\\', "a/b;x=é;y=€;;z=1", 'a/b;x="1;y=2";w =3',
  "a", "a b/c", "a/", "/a", "a/b c",
]) show(() => `${new util.MIMEType(text)}`);
const type = new util.MIMEType("text/plain;charset=utf-8");
type.subtype = "CSV";
type.params.set("Header", "a b");
console.log(type.essence, JSON.stringify(type), [...type.params], type.params.get("CHARSET"), type.params.get("no"), util.MIMEType.parse("?"));
show(() => type.params.set("a b", "c"));
show(() => type.params.set("a", "€"));

const controller = new AbortController();
util.aborted(controller.signal, {}).then(() => console.log("aborted"));
controller.abort();
