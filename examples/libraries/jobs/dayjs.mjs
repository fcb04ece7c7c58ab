import dayjs from 'dayjs';
import timezone from 'dayjs/plugin/timezone.js';
import utc from 'dayjs/plugin/utc.js';

dayjs.extend(utc);
dayjs.extend(timezone);
const meeting = dayjs.tz('2024-03-09 09:30', 'America/New_York');
for (const zone of ['UTC', 'Europe/Berlin', 'Asia/Kolkata', 'Australia/Sydney']) {
  console.log(zone, meeting.tz(zone).format('ddd D MMM YYYY HH:mm Z'));
}
console.log(dayjs.tz('2024-03-11 09:30', 'America/New_York').diff(meeting, 'hour'), meeting.endOf('month').toISOString(), dayjs.tz.guess());
