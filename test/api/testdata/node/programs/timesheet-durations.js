const shifts = { Mon: ['08:45', '17:20'], Tue: ['22:00', '06:30'], Wed: ['09:00', '09:45'] };
const toMinutes = (t) => t.split(':').reduce((h, m) => h * 60 + +m, 0);
const long = new Intl.DurationFormat('en-US', { style: 'long' });
let total = 0;
for (const day in shifts) {
  const [from, to] = shifts[day].map(toMinutes);
  const worked = (to - from + 1440) % 1440;
  total += worked;
  console.log(day, long.format({ hours: Math.trunc(worked / 60), minutes: worked % 60 }));
}
console.log('Total', new Date(total * 60000).toISOString().slice(11, 16));
