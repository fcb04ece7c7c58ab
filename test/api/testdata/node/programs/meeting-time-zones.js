const start = new Date('2025-03-18T15:30:00Z');
const people = [
  ['en-US', 'America/Los_Angeles'], ['en-GB', 'Europe/London'], ['en-IN', 'Asia/Kolkata'],
  ['de-DE', 'Europe/Berlin'], ['pt-BR', 'America/Sao_Paulo'], ['ja-JP', 'Asia/Tokyo'], ['zh-CN', 'Asia/Shanghai'],
];
for (const [locale, timeZone] of people) {
  console.log(timeZone);
  console.log('  ' + start.toLocaleString(locale, { timeZone }));
  console.log('  ' + new Intl.DateTimeFormat(locale, { timeZone, dateStyle: 'full', timeStyle: 'long' }).format(start));
}
