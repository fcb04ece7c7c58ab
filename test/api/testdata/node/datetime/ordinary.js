const date = new Date(Date.UTC(2024, 0, 5, 15, 4, 9, 123));
const show = (f) => {
  try {
    console.log(JSON.stringify(f()));
  } catch (e) {
    console.log(String(e));
  }
};
for (const d of [date, new Date(NaN), new Date(-7e13), new Date(8.64e15), new Date("0005-03-01")]) {
  show(() => [`${d}`, d.toTimeString(), d.toDateString(), d.toLocaleString(), d.toLocaleDateString(), d.toLocaleTimeString()]);
  show(() => d.toLocaleDateString("de", { era: "long", year: "2-digit" }));
}
for (const timeZone of ["asia/kolkata", "us/eastern", "Etc/UTC", "gmt", "EST", "PST", "+0530", "-00", "etc/gmt-3", "+24", "+5", "", "Local", "Mars/Base", "../UTC", "utc\tUTC"]) {
  show(() => Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
}
for (const tag of ["en-u-hc-h23", "de-u-ca-gregory-nu-latn", "ja", ["fr", "en"]]) {
  show(() => new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions());
}
for (const ms of [-1, 0]) {
  const edge = new Date(Date.UTC(2024, 2, 10, 7) + ms);
  show(() => edge.toLocaleString("en-US", { timeZone: "America/New_York", timeZoneName: "long" }));
}
show(() => [0, 864e5].map(new Intl.DateTimeFormat("en-GB").format));
show(() => new Intl.DateTimeFormat("en", { dateStyle: "full", timeStyle: "long" }).formatToParts(date));
show(() => [Intl.DateTimeFormat() instanceof Intl.DateTimeFormat, String(Intl.DateTimeFormat()), Intl.DateTimeFormat.length]);
show(() => new (class extends Intl.DateTimeFormat {})("sv").format(date));
show(() => Intl.DateTimeFormat.supportedLocalesOf(["de-de", "xx"]));
show(() => [date, date].toLocaleString());
show(() => date.toLocaleDateString("en", { timeStyle: "short" }));
show(() => date.toLocaleTimeString("en", { dateStyle: "short" }));
show(() => date.toLocaleString("en", { dateStyle: "short", year: "numeric" }));
show(() => date.toLocaleDateString("en", { year: "long" }));
show(() => date.toLocaleString("en", { fractionalSecondDigits: 4 }));
show(() => date.toLocaleString("en", null));
show(() => Intl.DateTimeFormat().format(NaN));
show(() => Intl.DateTimeFormat().format("2024-01-05"));
show(() => Intl.DateTimeFormat().formatToParts(8.64e15 + 1));
show(() => Date.prototype.toString.call({}));
show(() => Date.prototype.toLocaleString.call(5));
show(() => Intl.DateTimeFormat.prototype.formatToParts.call({}));
show(() => [Date.name, Date.length, date.constructor === Date, date instanceof Date, Date().slice(24), +new Date(date), +new Date(undefined)]);
class Day extends Date {}
show(() => [new Day("March 5, 2024"), new Day(2024, 1) instanceof Day, Day.UTC(2024), new date.constructor(0)]);
