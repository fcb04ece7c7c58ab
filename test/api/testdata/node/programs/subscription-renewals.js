function addMonths(date, months) {
  const result = new Date(date);
  result.setUTCMonth(result.getUTCMonth() + months);
  if (result.getUTCDate() !== date.getUTCDate()) result.setUTCDate(0);
  return result;
}
const start = new Date('2024-01-31T14:00:00Z');
for (let months = 1; months <= 4; months++) {
  const renewal = addMonths(start, months);
  const charge = renewal.toLocaleTimeString('en-US', { timeZone: 'America/New_York', timeStyle: 'short' });
  console.log(renewal.toLocaleDateString('en-CA'), charge, `${(renewal - start) / 864e5} days in`);
}
console.log(`Started ${start}`);
