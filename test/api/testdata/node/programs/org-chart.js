const util = require('node:util');
const staff = [[1, 'Ada', null], [2, 'Ben', 1], [3, 'Cho', 1], [4, 'Dev', 2], [5, 'Eli', 4]];
class Person { reports = []; constructor(name) { this.name = name; } }
const byId = new Map(staff.map(([id, name]) => [id, new Person(name)]));
for (const [id, , boss] of staff) byId.get(boss)?.reports.push(byId.get(id));
(function print(p) { console.group(p.name); p.reports.forEach(print); console.groupEnd(); })(byId.get(1));
console.log(byId.get(1));
byId.get(5).manager = byId.get(4);
console.dir(byId.get(4), { depth: null });
console.log(util.format('%s has %i reports: %j', 'Cho', 0, byId.get(3)));
try { JSON.stringify(byId.get(4)); } catch (e) { console.log(e.message); }
