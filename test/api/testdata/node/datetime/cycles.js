// Midnight is where the four hour cycles differ.
const midnight = new Date(18e5);
for (const locale of ["en-US", "de", "ja", "ja-JP", "en-u-hc-h24", "ja-u-hc-h12"]) {
  for (const clock of [{}, { hour12: true }, { hour12: false }, ...["h11", "h12", "h23", "h24"].map((hourCycle) => ({ hourCycle }))]) {
    if (clock.hourCycle && locale.includes("-hc-")) continue;
    const shown = [{}, { hour: "numeric" }, { timeStyle: "short" }].map((more) => {
      const options = { ...clock, ...more }, format = new Intl.DateTimeFormat(locale, options);
      const resolved = format.resolvedOptions();
      return [midnight.toLocaleTimeString(locale, options), format.format(midnight), resolved.hourCycle, resolved.locale].join(" ");
    });
    console.log(locale, JSON.stringify(clock), shown.join(" | "));
  }
}
