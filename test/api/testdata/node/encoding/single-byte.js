const bytes = Uint8Array.from({ length: 256 }, (_, i) => i);
const labels = [
  ..."ibm866 cp866 koi8-r koi8-u macintosh windows-874 tis-620 latin2 latin5 CP1251 x-cp1250 ISO8859-15 iso_8859-2".split(" "),
  ...Array.from({ length: 10 }, (_, i) => `windows-${1250 + i}`),
  ...Array.from({ length: 17 }, (_, i) => `iso-8859-${1 + i}`),
];
for (const label of labels) {
  try {
    const decoder = new TextDecoder(label), text = decoder.decode(bytes);
    console.log(label, decoder.encoding, require("crypto").hash("md5", text), text.slice(0xe0, 0xe8));
    new TextDecoder(label, { fatal: true }).decode(bytes);
  } catch (error) {
    console.log(label, error.code);
  }
}
