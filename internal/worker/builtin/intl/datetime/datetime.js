const formatters = new WeakMap();

function formatterOf(object, method) {
  const formatter = formatters.get(object);
  if (formatter === undefined) throw native.incompatible(method, object);
  return formatter;
}

// Not a class, since it can be called without new.
function DateTimeFormat(locales = undefined, options = undefined) {
  const self = native.newTarget(new.target) ? this : Object.create(DateTimeFormat.prototype);
  formatters.set(self, native.create(locales, options));
  return self;
}

class Members {
  static supportedLocalesOf(locales) {
    return native.supportedOf(locales);
  }
  resolvedOptions() {
    return formatterOf(this, "UnwrapDateTimeFormat").resolvedOptions();
  }
  formatToParts(date) {
    return formatterOf(this, "Intl.DateTimeFormat.prototype.formatToParts").formatToParts(date);
  }
  get format() {
    return formatterOf(this, "UnwrapDateTimeFormat").format;
  }
  formatRange(start, end) {
    const parts = formatterOf(this, "Intl.DateTimeFormat.prototype.formatRange").rangeParts(start, end);
    return parts.map((part) => part.value).join("");
  }
  formatRangeToParts(start, end) {
    return formatterOf(this, "Intl.DateTimeFormat.prototype.formatRangeToParts").rangeParts(start, end);
  }
}

const members = Object.getOwnPropertyDescriptors(Members.prototype);
members.constructor.value = DateTimeFormat;
members[Symbol.toStringTag] = { value: "Intl.DateTimeFormat", configurable: true };
Object.defineProperties(DateTimeFormat.prototype, members);
Object.defineProperties(DateTimeFormat, {
  prototype: { writable: false },
  supportedLocalesOf: Object.getOwnPropertyDescriptor(Members, "supportedLocalesOf"),
});

exports.DateTimeFormat = DateTimeFormat;

exports.timeZones = native.timeZones;
