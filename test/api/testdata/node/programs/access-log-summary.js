const log = `192.0.2.1 - - [10/Oct/2024:13:55:36 -0700] "GET /index.html HTTP/1.1" 200 2326
192.0.2.7 - amy [10/Oct/2024:13:56:01 +0000] "POST /api/orders?x=1 HTTP/1.1" 502 -
garbage
192.0.2.1 - - [11/Oct/2024:01:02:03 +0530] "GET /logo.png HTTP/2" 200 48211`;
const LINE = /^(?<ip>\S+) \S+ \S+ \[(?<time>[^\]]+)\] "(?<method>[A-Z]+) (?<url>\S+)[^"]*" (?<status>\d{3}) (?<bytes>\d+|-)$/gm;
const entries = [...log.matchAll(LINE)].map(({ groups: g }) => ({
  ...g,
  time: new Date(g.time.replace(':', ' ').replaceAll('/', ' ')),
  status: +g.status,
  bytes: Number(g.bytes) || 0,
}));
console.log(Map.groupBy(entries, (e) => e.status));
console.log('GET /a'.match(/(?<verb>\w+) (\S+)/));
