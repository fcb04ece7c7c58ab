const { domainToASCII, domainToUnicode } = require("url");
for (const host of ["xn--", "XN--A.com", "xn--a.xn--zca", "xn--a.é", "xn--ab-j1t.xn--zca", "ẞ.de", "Ⴀ.ge", "a\u180eb.net", "\u{2F868}.com", "xn--a<"]) {
  console.log(URL.parse(`https://${host}`)?.host, domainToASCII(host), domainToUnicode(host));
}
