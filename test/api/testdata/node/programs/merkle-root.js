import { createHash, randomUUID, randomBytes } from 'node:crypto';
const sha = (...parts) => parts.reduce((h, p) => h.update(p), createHash('sha256')).digest();
let level = ['alice:10', 'bob:25', 'carol:7', 'dan:0', 'eve:3'].map((tx) => sha(tx));
while (level.length > 1) {
  console.log(level.map((h) => h.toString('hex', 0, 4)));
  level = Array.from({ length: Math.ceil(level.length / 2) }, (_, i) =>
    sha(...[level[2 * i], level[2 * i + 1] ?? level[2 * i]].sort(Buffer.compare)));
}
console.log('root', level[0].toString('base64url'));
console.log('etag', createHash('md5').update(level[0]).digest('base64'));
console.log('batch id ok:', /^[\da-f-]{36}$/.test(randomUUID()), randomBytes(16).length);
