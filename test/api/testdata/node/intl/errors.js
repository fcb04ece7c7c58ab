function attempt(fn) {
  try {
    console.log(fn());
  } catch (error) {
    console.log(error.name, error.message);
  }
}
for (const locale of ["en_US", "", "e", "en-", "123456789", "en-a", null, [1]]) attempt(() => new Intl.NumberFormat(locale));
for (const options of [
  null,
  { style: "currency" },
  { style: "unit" },
  { style: "money" },
  { currency: "US" },
  { currency: "" },
  { unit: "parsec" },
  { unit: "meter-per-second-per-second" },
  { minimumFractionDigits: 3, maximumFractionDigits: 1 },
  { maximumFractionDigits: 101 },
  { minimumIntegerDigits: NaN },
  { minimumSignificantDigits: 3, maximumSignificantDigits: 1 },
  { roundingIncrement: 3 },
  { roundingIncrement: 5, maximumSignificantDigits: 2 },
  { roundingIncrement: 5, maximumFractionDigits: 2 },
  { useGrouping: "often" },
  { numberingSystem: "a" },
]) {
  attempt(() => new Intl.NumberFormat("en", options));
  attempt(() => (1).toLocaleString("en", options));
}
for (const name of ["PluralRules", "RelativeTimeFormat", "ListFormat", "Segmenter"]) {
  attempt(() => Intl[name]());
  attempt(() => new Intl[name]("en", null));
  attempt(() => Intl[name].prototype.resolvedOptions.call({}));
}
attempt(() => "a".localeCompare("b", "en", { sensitivity: "high" }));
attempt(() => "".localeCompare.call(null));
attempt(() => Number.prototype.toLocaleString.call("1"));
attempt(() => new Intl.RelativeTimeFormat().format(1, "day/past"));
attempt(() => new Intl.RelativeTimeFormat().format(NaN, "day"));
attempt(() => new Intl.ListFormat().format([1]));
