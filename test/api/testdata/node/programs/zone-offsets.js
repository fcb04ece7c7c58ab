function offsetMinutes(date, timeZone) {
  const parts = new Intl.DateTimeFormat('en-CA', { timeZone, hourCycle: 'h23', year: 'numeric', month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' }).formatToParts(date);
  const p = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return (Date.UTC(p.year, p.month - 1, p.day, p.hour, p.minute) - date) / 60000;
}
const at = new Date('2025-10-26T01:30:00Z');
for (const timeZone of ['Europe/Paris', 'Asia/Kathmandu', 'Australia/Sydney', 'America/St_Johns', 'Mars/Olympus']) {
  try {
    console.log(timeZone, offsetMinutes(at, timeZone), at.toLocaleString('sv-SE', { timeZone }), new Date(at.toLocaleString('en-US', { timeZone })).getHours());
  } catch (e) { console.log(e.name, e.message); }
}
