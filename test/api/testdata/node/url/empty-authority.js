// A reference with an empty authority does not take the base's host.
const { resolve } = require("url");
for (const to of ["//", "///x", "http:///x/../y", "//?q", "//#h", "http:x", "//b"]) console.log(to, resolve("http://a/b/c?d", to));
