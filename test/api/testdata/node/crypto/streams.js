const c = require("node:crypto");
const key = Buffer.alloc(32, 1), iv = Buffer.alloc(16, 2);
(async () => {
  const first = c.createHash("sha256").setEncoding("hex"); // before node:stream is loaded
  first.write("a");
  first.end("b");
  console.log(first.read());
  const { Readable, Transform, Writable, promises: { pipeline } } = require("node:stream");
  const source = () => Readable.from(["one ", "two é", Buffer.alloc(100, "x")]);
  const all = async (stream) => Buffer.concat(await stream.toArray());
  console.log(c.createHash("md5") instanceof Transform, c.createCipheriv("aes-256-cbc", key, iv) instanceof Transform, c.createSign("sha256") instanceof Writable);
  const hash = c.createHash("sha1");
  await pipeline(source(), hash);
  console.log(hash.digest("hex"));
  console.log((await all(source().pipe(c.createHmac("sha256", key)))).toString("hex"));
  for await (const digest of c.createHash("md5", { encoding: "base64" }).end("a")) console.log(digest);
  await new Promise((resolve) => c.createHash("md5").on("data", (digest) => console.log(digest)).on("close", resolve).end("a"));
  for (const mode of ["cbc", "ctr", "gcm"]) {
    const cipher = c.createCipheriv(`aes-256-${mode}`, key, iv), sealed = await all(source().pipe(cipher));
    for (const secret of [key, Buffer.alloc(32)]) {
      const decipher = c.createDecipheriv(`aes-256-${mode}`, secret, iv), parts = [];
      if (mode === "gcm") decipher.setAuthTag(cipher.getAuthTag());
      const sink = new Writable({ write: (chunk, _, done) => done(null, parts.push(chunk)) });
      console.log(mode, await pipeline(Readable.from([sealed.subarray(0, 7), sealed.subarray(7)]), decipher, sink).then(() => c.hash("md5", Buffer.concat(parts)), (e) => e.message));
    }
  }
  const pair = c.generateKeyPairSync("ec", { namedCurve: "P-256" }), signer = c.createSign("sha256"), verifier = c.createVerify("sha256");
  await Promise.all([pipeline(source(), signer), pipeline(source(), verifier)]);
  console.log(verifier.verify(pair.publicKey, signer.sign(pair.privateKey, "hex"), "hex"));
})();
