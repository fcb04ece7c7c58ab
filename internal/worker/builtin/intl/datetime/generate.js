// Writes data/ from the Intl of the Node that runs it. The patterns and names
// are Unicode CLDR's (copyright Unicode, Inc., under the Unicode License v3).
// data.go, zone.go and range.go describe the layout. Arguments name the locales
// to write, if not all.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const zlib = require("node:zlib");
const { execFileSync } = require("node:child_process");

const supported = fs.readFileSync(path.join(__dirname, "../locale/supported.go"), "utf8").match(/Supported = [^}]*/)[0];
const LOCALES = supported.match(/(?<=")[\w-]+(?=")/g).filter((locale) => new Intl.DateTimeFormat(locale).resolvedOptions().calendar !== "persian");

// The order of each list is that of the same list in options.go.
const TEXT = [undefined, "narrow", "short", "long"];
const DIGITS = [undefined, "2-digit", "numeric"];
const MONTH = [...DIGITS, "narrow", "short", "long"];
const ZONE = [undefined, "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
const STYLE = [undefined, "full", "long", "medium", "short"];
const CYCLE = ["h11", "h12", "h23", "h24"];

const DAY = 864e5;
const PROBE = Date.UTC(2009, 8, 2, 3, 4, 5, 678); // each field has one digit, which shows padding
const range = (n) => Array.from({ length: n }, (_, i) => i);
const part = (format, time, type) => format.formatToParts(time).find((p) => p.type === type).value;
const product = (lists) => lists.reduce((all, list) => all.flatMap((row) => list.map((v) => [...row, v])), [[]]);
const PERIODS = [...range(24).map((h) => h * 36e5 + 1830e3), DAY / 2];

function pack(indexes) {
  const last = new Map();
  let highest = 0;
  return indexes.map((index, at) => {
    const entry = last.has(index) ? at - last.get(index) : index === highest + 1 ? "" : "=" + index;
    last.set(index, at);
    highest = Math.max(highest, index);
    return entry;
  }).join();
}
const write = (name, lines) => fs.writeFileSync(path.join(__dirname, "data", name + ".br"), zlib.brotliCompressSync(lines.join("\n")));

// A few of CLDR's patterns have the year of the week by mistake, and formatToParts aborts Node on them.
const isFaulty = (format) => format.format(Date.UTC(2024, 11, 31)).match(/\b(20)?25\b/);

class Pool extends Map {
  index(text) {
    if (!this.has(text)) this.set(text, this.size);
    return this.get(text);
  }
  toString() {
    return [...this.keys()].join("\t");
  }
}

function patternsOf(locale) {
  const patterns = new Pool([["", 0]]);
  const lists = new Pool();
  const known = new Map();
  const make = (options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
  const names = (format, type, times) => lists.index(times.map((t) => part(format, t, type)).join("|"));

  function pattern(options) {
    const format = make(options);
    if (options.year && isFaulty(format)) return "";
    const resolved = format.resolvedOptions();
    const parts = format.formatToParts(PROBE);
    if (parts.map((p) => p.value).join("") !== format.format(PROBE)) throw new Error("format and formatToParts differ");
    const tokens = parts.map(({ type, value }) => {
      const padded = value.length === 2 ? 1 : 2;
      const listed = (letter, widths, times) => {
        const key = [type, value, resolved[type], !options.day, parts.some((p) => p.type === "minute")].join();
        // Two lists of months can agree on one month and differ on another.
        if (type === "month" || !known.has(key)) known.set(key, names(format, type, times));
        return letter + widths.indexOf(resolved[type]) + known.get(key);
      };
      switch (type) {
        case "literal": return "'" + value;
        case "weekday": return listed("E", TEXT, range(7).map((i) => (3 + i) * DAY));
        case "era": return listed("G", TEXT, [-1e14, 0]);
        case "year": return "y" + padded;
        case "month": return listed("M", MONTH, range(12).map((i) => Date.UTC(2009, i)));
        case "day": return "d" + padded;
        case "dayPeriod": return options.dayPeriod && resolved.dayPeriod ? "B0" : listed("a", [resolved.dayPeriod], PERIODS);
        case "hour": return "h" + padded;
        case "minute": return "m" + padded;
        case "second": return "s" + padded;
        case "fractionalSecond": return "S0";
        case "timeZoneName": return options.timeStyle ? (value === "UTC" ? "z1" : "z2") : "z0";
      }
      throw new Error("unknown part " + type);
    });
    return tokens.join("|");
  }

  // glued is a date's pattern with T0 where the time goes.
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
  function glued(date) {
    const whole = pattern({ ...date, ...clock }), time = pattern(clock);
    return whole.includes(time) ? whole.replace(time, "T0") : "";
  }
  // A zone's name is never formatted alone, so its pattern is cut from beside a date.
  function time(options) {
    if (options.weekday || options.hour || options.minute || options.second || options.dayPeriod || options.fractionalSecondDigits) {
      return pattern(options);
    }
    if (!options.timeZoneName) return "";
    const date = { year: "numeric", month: "numeric", day: "numeric" };
    const [before, after] = glued(date).split("T0"), whole = pattern({ ...date, ...options });
    return whole.slice(before.length, whole.length - after.length);
  }

  const dates = product([TEXT, TEXT, DIGITS, MONTH, DIGITS]).flatMap(([weekday, era, year, month, day]) => {
    const options = { weekday, era, year, month, day };
    return [pattern(options), glued(options)];
  });
  const hours = [[], ...product([DIGITS.slice(1), CYCLE])];
  const times = product([TEXT, hours, DIGITS, DIGITS, [undefined, 1, 2, 3], [undefined, "long"], ZONE]).map(
    ([weekday, [hour, hourCycle], minute, second, fractionalSecondDigits, dayPeriod, timeZoneName]) =>
      time({ weekday, hour, hourCycle, minute, second, fractionalSecondDigits, dayPeriod, timeZoneName }),
  );
  const styles = product([STYLE, STYLE, CYCLE]).map(([dateStyle, timeStyle, hourCycle]) => pattern({ dateStyle, timeStyle, hourCycle }));
  const periods = TEXT.slice(1).map((dayPeriod) =>
    names(make({ ...clock, hourCycle: "h12", dayPeriod }), "dayPeriod", PERIODS),
  );
  const cycles = [undefined, true, false].map((hour12) => CYCLE.indexOf(make({ hour: "numeric", hour12 }).resolvedOptions().hourCycle));
  const offsets = product([["+", "-"], [["01", "shortOffset"], ["01:02", "shortOffset"], ["01:02", "longOffset"]]]).map(([sign, [offset, timeZoneName]]) =>
    part(make({ timeZone: sign + offset, timeZoneName }), 0, "timeZoneName").replace(/\p{Nd}+/gu, "|"),
  );
  const tables = [dates, times, styles].map((table) => pack(table.map((p) => patterns.index(p))));
  return [...tables, pack(periods), pack(cycles), offsets.join("\t"), patterns, lists];
}

function rangesOf(locale) {
  const patterns = new Pool(), lists = new Pool();
  const mixes = product([TEXT, TEXT, DIGITS, MONTH, DIGITS]).map(([weekday, era, year, month, day]) => ({ weekday, era, year, month, day }));
  const table = [...mixes, ...STYLE.slice(1).map((dateStyle) => ({ dateStyle }))].flatMap((options) => {
    const format = new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
    if (isFaulty(format)) return [0, 0, 0];
    return range(3).map((column) => {
      // One day of every month also covers every weekday.
      const pairs = range(12).map((i) => [Date.UTC(column ? 2009 : 2008, i, 2), Date.UTC(2009, column === 2 ? i : (i + 1) % 12, 3)]);
      const samples = pairs.map((pair) => format.formatRangeToParts(...pair));
      const tokens = samples[0].map(({ type, value, source }, at) => {
        const from = { startRange: "<", endRange: ">", shared: "=" }[source];
        if (type === "literal") return from + "'" + value;
        if (type === "year" || type === "day") return from + type[0] + (value.length === 2 ? 1 : 2);
        const names = [];
        samples.forEach((parts, i) => {
          const date = new Date(pairs[i][from === ">" ? 1 : 0]);
          names[{ month: date.getUTCMonth(), weekday: date.getUTCDay(), era: 1 }[type]] = parts[at].value;
        });
        return from + { month: "M", weekday: "E", era: "G" }[type] + 0 + lists.index(names.join("|"));
      });
      return patterns.index(tokens.join("|"));
    });
  });
  return [pack(table), patterns, lists];
}

// zoneIDs maps each name that Node accepts to its canonical form.
function zoneIDs() {
  const root = execFileSync("go", ["env", "GOROOT"], { encoding: "utf8" }).trim();
  const zip = fs.readFileSync(path.join(root, "lib/time/zoneinfo.zip"));
  const iana = [];
  for (let at = zip.readUInt32LE(zip.length - 6); zip.readUInt32LE(at) === 0x02014b50; ) {
    const length = zip.readUInt16LE(at + 28);
    iana.push(zip.toString("latin1", at + 46, at + 46 + length));
    at += 46 + length + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  const legacy = "ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST PLT PNT PRT PST SST VST US/Pacific-New Canada/East-Saskatchewan";
  const ids = new Map();
  for (const timeZone of [...iana.filter((name) => name !== "Factory"), ...legacy.split(" ")]) {
    const id = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    if (!iana.includes(id)) throw new Error("Go has no zone " + id);
    ids.set(timeZone.toLowerCase(), id);
  }
  return ids;
}

const NAMED = ["short", "long", "shortGeneric", "longGeneric"];
const zoneFormat = (locale, timeZone, timeZoneName) => new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, second: "numeric" });
const isOffset = (name) => /[-+−]\p{Nd}/u.test(name);

// history splits time into spans within which a zone's offset decides its
// names, and adds to samples the last moment of each set of names, since a generic
// name also depends on the rules of the locale's own zone at the time.
function history(zone, samples) {
  const formats = ["longOffset", "long", "longGeneric"].map((style) => zoneFormat("en-US", zone, style));
  const sets = new Map();
  function state(time) {
    const [offset, ...names] = formats.map((f) => f.format(time).replace(/^\d+,? /, ""));
    const [, sign, h, m, s = 0] = /([-+])(\d+):(\d+)(?::(\d+))?/.exec(offset);
    return { offset: (sign + 1) * (h * 3600 + m * 60 + +s), key: names.map((n) => (isOffset(n) ? "" : n)).join() };
  }
  function setOf(key, time) {
    if (!sets.has(key)) sets.set(key, samples.push([zone, time]) - 1);
    return sets.get(key);
  }
  // Before 1970 CLDR has next to no names, so one set, for standard time, serves.
  const [early] = [Date.UTC(1960, 0), Date.UTC(1960, 6)].sort((a, b) => state(a).offset - state(b).offset);
  const out = [setOf(state(early).key, early)];
  const step = 20 * DAY;
  let span = new Map();
  out.push("@0");
  for (let time = 0; time < Date.UTC(2030, 0); time += step) {
    const now = state(time);
    if (span.has(now.offset) && span.get(now.offset) !== now.key) {
      let low = (time - step) / 1000, high = time / 1000;
      while (high - low > 1) {
        const middle = Math.floor((low + high) / 2), then = state(middle * 1000);
        if (then.key === now.key && then.offset === now.offset) high = middle;
        else low = middle;
      }
      out.push("@" + high);
      span = new Map();
    }
    if (!span.has(now.offset)) {
      span.set(now.offset, now.key);
      out.push(now.offset + "=" + setOf(now.key, time));
    }
    samples[sets.get(now.key)][1] = time;
  }
  return out.join(" ");
}

function zoneNamesOf(locale, samples) {
  const names = new Pool([["", 0]]);
  let current, formats;
  const table = samples.flatMap(([zone, time]) => {
    if (zone !== current) formats = NAMED.map((style) => zoneFormat(locale, (current = zone), style));
    return formats.map((f) => part(f, time, "timeZoneName")).map((name) => names.index(isOffset(name) ? "" : name));
  });
  return [pack(table), names];
}

const ids = zoneIDs();
const samples = [];
const histories = [...new Set(ids.values()), "+00:00"].map((zone) => `=${zone}\t${history(zone, samples)}`);
write("zones", ["", ...[...ids].map((pair) => pair.join("\t")), ""]);
write("zones.histories", ["", ...histories, ""]);
for (const locale of process.argv.length > 2 ? process.argv.slice(2) : LOCALES) {
  write(locale, patternsOf(locale));
  write(`${locale}.zones`, zoneNamesOf(locale, samples));
  write(`${locale}.ranges`, rangesOf(locale));
}
