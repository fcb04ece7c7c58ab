import { addBusinessDays, eachWeekOfInterval, format, formatDistance, intervalToDuration, intlFormat, parse, parseISO } from 'date-fns';

const start = parseISO('2024-01-29T10:00:00Z');
const end = parse('15/03/2024 17:45', 'dd/MM/yyyy HH:mm', start);
console.log(format(addBusinessDays(start, 10), "EEEE, do MMMM yyyy 'at' h:mm a"), formatDistance(end, start), intervalToDuration({ start, end }));
console.log(eachWeekOfInterval({ start, end }, { weekStartsOn: 1 }).map((d) => format(d, "RRRR-'W'II")));
console.log(intlFormat(end, { dateStyle: 'long' }, { locale: 'de-DE' }));
