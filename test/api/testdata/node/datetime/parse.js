const texts = `2024|2024-03|2024-03-05|2024-3-5|2024-03-05T10|2024-03-05T10:20|2024-03-05 10:20|2024-03-05t10:20z|2024-03-05T10:20:30.1234567Z
2024-03-05T10:20:30,5Z|2024-03-05T10:20:30+0530|2024-03-05T10:20:30+05|2024-03-05 10:20:30+05|2024-03-05 10:20:30.123456+00:00
2024-03-05 10:20:30 +0100|2024-03-05 10:20:30 UTC|2024-03-05 10:20:30 +0000 UTC|2024-03-05T10:20:30 UTC|2024-03-05T24:00|2024-03-05T25:00
2024-03-05T10:20:60Z|2024-02-30|2024-02-32|2024-13-01|2024-00-10|2024-01-00|0000-00-00|+012024-03-05|-000001-01-01|20240305|20240305T102030Z|2024-W10-2
2024/03/05|2024/3/5 9:05|2024.03.05|03/05/2024|3/5/24|3/5/99|13/5/2024|31.12.2024|05.03.2024|03-05-2024|5-Mar-2024|05-MAR-24|2024-Mar-05|3/5|3/2024
1/5/2024, 3:04:09 PM|1/5/2024, 12:04:09 AM|1/5/2024, 24:04:09|1/5/2024 3 PM|1/5/2024 3:04pm|1/5/2024 13:04 PM|1/5/2024, 3:04:09\u202fPM
March 5, 2024|Mar 5 2024|5 March 2024|March 2024|March 5|March|Mar. 5, 2024|Sept 5, 2024|March 5th, 2024|Tuesday, March 5, 2024|March 5, 2024 at 3:04 PM
Tue, 05 Mar 2024 10:20:30 GMT|Tue, 05 Mar 2024 10:20:30 -0500|Tue, 05 Mar 2024 10:20:30 EST|Tue, 05 Mar 2024 10:20:30 CET|Tue Mar  5 10:20:30 2024
Tue Mar 05 10:20:30 PDT 2024|Tue Mar 05 10:20:30 +0000 2024|Tuesday, 05-Mar-24 10:20:30 GMT|Tue Mar 05 2024 10:20:30 GMT+0100 (Central European Time)
Mar 5 2024 10:20 GMT+1|Mar 5 2024 10:20 GMT-5:30|05/Mar/2024:10:20:30 +0000|Mar  5 10:20:30|10:20|10:20 3/5/2024|| |x|0|1|12|13|32|99|123|1709634030|1709634030000
 2024-03-05 |2024-03-05Z|2024-03-05T|2024-03-05T1:02|item 1|Q1 2024|1.5|-1|null|N/A|2024年3月5日|2024-03-05T10:20:30Z[UTC]|2024-03-05_10:20|0099-1-1|1 2 3 4`;
for (const text of texts.split(/[|\n]/)) console.log(JSON.stringify(text), Date.parse(text), new Date(text).toJSON());

const values = [[], [0], [-1], [1.9], [60], [400], [NaN], ["3"], [null], [1e10], [1e20], [5, 40], [5, undefined], [1, 2, 3, 4]];
for (const name of "FullYear Month Date Hours Minutes Seconds Milliseconds UTCMonth UTCHours Time".split(" ")) {
  console.log(name, values.map((args) => new Date(2024, 0, 31, 1, 2, 3)["set" + name](...args)).join(), new Date(NaN)["set" + name](1));
}
console.log(values.map((args) => [Date.UTC(...args), +new Date(99, ...args)]).join());

let seed = 7;
const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
const words = "2024 2024-03-05 03 5 12 31 99 0 123 10:20 10:20:30 1:02:03.04 Mar december Tue PM am GMT Z EST T +01 -0530 +05:30 (x)".split(" ");
for (let i = 0; i < 1500; i++) {
  let text = pick(words);
  for (let n = pick([1, 2, 3, 4]); n > 0; n--) text += pick([" ", " ", " ", " ", "", "-", "/", ", ", ".", ":"]) + pick(words);
  console.log(text, Date.parse(text));
}
