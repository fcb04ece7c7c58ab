// Seeded mixes of locales, options, zones and dates.
let seed = 20240105;
const next = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (list) => list[next(list.length)];
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const zones = `UTC America/New_York America/Los_Angeles America/Phoenix America/Sao_Paulo America/St_Johns America/Mexico_City
  America/Indiana/Knox Europe/London Europe/Dublin Europe/Berlin Europe/Lisbon Europe/Moscow Europe/Kyiv Europe/Istanbul Asia/Kolkata
  Asia/Kathmandu Asia/Tokyo Asia/Shanghai Asia/Seoul Asia/Tehran Asia/Dubai Australia/Sydney Australia/Lord_Howe Pacific/Auckland
  Pacific/Apia Pacific/Honolulu Africa/Cairo Africa/Lagos Africa/Casablanca Etc/GMT+5 +05:30 -08`.split(/\s+/);
const text = ["narrow", "short", "long"], digits = ["2-digit", "numeric"], styles = ["full", "long", "medium", "short"];
const zoneNames = ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
const components = {
  weekday: [3, text], era: [8, text], year: [2, digits], month: [2, [...digits, ...text]], day: [2, digits], dayPeriod: [7, text],
  hour: [2, digits], minute: [2, digits], second: [3, digits], fractionalSecondDigits: [7, [1, 2, 3]], timeZoneName: [3, zoneNames],
};
const clocks = { hour12: [5, [true, false]], hourCycle: [5, ["h11", "h12", "h23", "h24"]] };
const choose = (from) => Object.fromEntries(Object.entries(from).filter(([, [odds]]) => next(odds) === 0).map(([k, [, v]]) => [k, pick(v)]));
const moment = () => new Date((next(24000) - 500) * 864e5 + next(24) * 36e5 + (next(4) ? next(36e5) : 0));
function hash(s) {
  let h = 0;
  for (let i = 0; i < s.length; i++) h = (h * 31 + s.charCodeAt(i)) % 46655;
  return h.toString(36);
}

for (let i = 0; i < 700; i++) {
  const locale = pick(locales), date = moment();
  const options = { ...choose(next(5) ? components : { dateStyle: [2, styles], timeStyle: [1, styles] }), ...choose(clocks), timeZone: pick(zones) };
  const format = new Intl.DateTimeFormat(locale, options);
  const method = options.timeStyle ? "toLocaleString" : pick(["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]);
  // Node also reports fields that the pattern lacks, when a literal has their letter: "a las" gives a second.
  const parts = format.formatToParts(date);
  // Likewise the h of "Uhr" hides the width of an h24 hour, whose letter is k.
  const sound = (k) => parts.some((p) => k.startsWith(p.type)) && !(k === "hour" && options.hourCycle === "h24");
  const shown = Object.entries(format.resolvedOptions()).filter(([k]) => !(k in components) || sound(k));
  const details = [parts, shown].map((v) => hash(JSON.stringify(v)));
  console.log(locale, format.format(date), "|", date[method](locale, options), ...details);
}
for (let i = 0; i < 400; i++) {
  const timeZone = pick(zones), timeZoneName = pick(zoneNames);
  console.log(timeZone, moment().toLocaleDateString(pick(locales), { timeZone, timeZoneName }));
}
for (let i = 0; i < 250; i++) {
  const { weekday, era, year, month, day } = components;
  const options = next(4) ? choose({ weekday, era, year, month, day }) : { dateStyle: pick(styles) };
  const format = new Intl.DateTimeFormat(pick(locales), { ...options, timeZone: pick(zones) });
  const start = moment(), end = +start + next(pick([2, 10, 90, 900])) * 864e5;
  console.log(format.formatRange(start, end), hash(JSON.stringify(format.formatRangeToParts(start, end))));
}
