// The classes of Intl. Each instance hides the Go functions that do its work.
const { defineProperty } = Object;
const Intl = (exports.Intl = {});

const define = (object, name, value) => defineProperty(object, name, { value, writable: true, configurable: true });
const tag = (object, value) => defineProperty(object, Symbol.toStringTag, { value, configurable: true });
const named = (name, fn) => defineProperty(fn, "name", { value: name });

const unsupported = (name) =>
  native.placeholder(function () {
    throw new TypeError(`Intl.${name} is not supported`);
  });

// Gives an existing object a private field.
class Adopt {
  constructor(object) {
    return object;
  }
}

// Makes a class on first use. `bound` is a method that works without its
// receiver. The classes that have one are old, and also work without `new`.
function lazyClass(name, { methods = [], bound, missing = [], extend }) {
  lazy(name, () => {
    class Slot extends Adopt {
      #work;
      constructor(object, work) {
        super(object);
        this.#work = work;
      }
      static of(object, method) {
        if (Object(object) === object && #work in object) return object.#work;
        const receiver = Object(object) === object ? "#<Object>" : String(object);
        throw new TypeError(`Method Intl.${name}.prototype.${method} called on incompatible receiver ${receiver}`);
      }
    }
    const Class = named(name, function (locales = undefined, options = undefined) {
      const made = native.newTarget(new.target);
      if (!made && !bound) throw new TypeError(`Constructor Intl.${name} requires 'new'`);
      return new Slot(made ? this : Object.create(prototype), native[name](locales, options));
    });
    const { prototype } = Class;
    define(Class, "supportedLocalesOf", named("supportedLocalesOf", (locales) => native.supported(locales)));
    for (const method of ["resolvedOptions", ...methods]) {
      const forward = {
        [method](...args) {
          return Slot.of(this, method)[method](...args);
        },
      };
      define(prototype, method, forward[method]);
    }
    if (bound) {
      defineProperty(prototype, bound, {
        get() {
          return Slot.of(this, bound)[bound];
        },
        configurable: true,
      });
    }
    for (const method of missing) define(prototype, method, named(method, unsupported(`${name}.prototype.${method}`)));
    if (extend) extend(prototype, Slot.of);
    tag(prototype, `Intl.${name}`);
    return Class;
  });
}

function lazy(name, make) {
  let value;
  defineProperty(Intl, name, {
    get: () => (value ??= make()),
    set(replacement) {
      define(Intl, name, replacement);
    },
    configurable: true,
  });
}

function addSegment(prototype, workOf) {
  define(prototype, "segment", function segment(text) {
    const input = `${text}`;
    const { offsets, wordLike } = workOf(this, "segment").divide(input);
    const at = (i) => {
      const index = offsets[i];
      const segment = input.slice(index, offsets[i + 1]);
      return wordLike ? { segment, index, input, isWordLike: wordLike[i] } : { segment, index, input };
    };
    const segments = {
      containing(index) {
        index = Math.trunc(index) || 0;
        if (index < 0 || index >= input.length) return undefined;
        let low = 0;
        for (let high = offsets.length - 1; high - low > 1; ) {
          const middle = (low + high) >> 1;
          if (offsets[middle] <= index) low = middle;
          else high = middle;
        }
        return at(low);
      },
      *[Symbol.iterator]() {
        for (let i = 0; i < offsets.length - 1; i++) yield at(i);
      },
    };
    return Object.create(segments);
  });
}

tag(Intl, "Intl");
define(Intl, "getCanonicalLocales", named("getCanonicalLocales", (locales) => native.canonical(locales)));
lazy("DateTimeFormat", () => library("datetime").DateTimeFormat);
lazyClass("NumberFormat", { methods: ["formatToParts"], bound: "format", missing: ["formatRange", "formatRangeToParts"] });
lazyClass("Collator", { bound: "compare" });
lazyClass("PluralRules", { methods: ["select"], missing: ["selectRange"] });
lazyClass("RelativeTimeFormat", { methods: ["format", "formatToParts"] });
lazyClass("ListFormat", { methods: ["format", "formatToParts"] });
lazyClass("DisplayNames", { methods: ["of"] });
lazyClass("DurationFormat", { methods: ["format", "formatToParts"] });
lazyClass("Segmenter", { extend: addSegment });
define(Intl, "supportedValuesOf", named("supportedValuesOf", (key) =>
  `${key}` === "timeZone" ? library("datetime").timeZones() : unsupported(`supportedValuesOf("${key}")`)()));
define(Intl, "Locale", named("Locale", unsupported("Locale")));
