// codes holds, for each style, the terminal's codes that start and end it.
const codes = {
  __proto__: null,
  reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25], inverse: [7, 27],
  hidden: [8, 28], strikethrough: [9, 29], doubleunderline: [21, 24],
};
function addColors(first, end, nameOf) {
  ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"].forEach((color, i) => { codes[nameOf(color)] = [first + i, end]; });
}
const background = (name) => `bg${name[0].toUpperCase()}${name.slice(1)}`;
const bright = (color) => (color === "black" ? "gray" : `${color}Bright`);
addColors(30, 39, (color) => color);
addColors(40, 49, background);
Object.assign(codes, { framed: [51, 54], overlined: [53, 55] });
addColors(90, 39, bright);
addColors(100, 49, (color) => background(bright(color)));
for (const [alias, name] of Object.entries({
  grey: "gray", blackBright: "gray", bgGrey: "bgGray", bgBlackBright: "bgGray", faint: "dim", crossedout: "strikethrough",
  strikeThrough: "strikethrough", crossedOut: "strikethrough", conceal: "hidden", swapColors: "inverse", swapcolors: "inverse",
  doubleUnderline: "doubleunderline",
})) codes[alias] = codes[name];

function codesOf(style) {
  if (typeof style === "string" && style in codes) return codes[style];
  if (typeof style === "string" && /^#([\da-f]{3}){1,2}$/i.test(style)) {
    const channels = style.length === 4 ? [...style.slice(1)].map((digit) => digit + digit) : style.slice(1).match(/../g);
    return [`38;2;${channels.map((hex) => parseInt(hex, 16)).join(";")}`, 39];
  }
  const names = Object.keys(codes).map((name) => `'${name}'`).join(", ");
  throw native.invalidValue("format", `must be one of: ${names}`, style);
}

exports.styleText = (format, text, options) => {
  if (typeof text !== "string") throw native.invalidType("text", "of type string", text);
  const styles = [format].flat().filter((style) => style !== "none").map(codesOf);
  // A script's output is never a terminal.
  if (options?.validateStream ?? true) return text;
  let before = "", after = "";
  for (const [start, end] of styles) {
    const open = `\x1b[${start}m`, close = `\x1b[${end}m`;
    // Where an inner style ends, this one resumes. Bold and dim add up, so the inner one must really end.
    text = text.replaceAll(close, (_, at, all) => (at + close.length === all.length ? close : (end === 22 ? close : "") + open));
    before += open;
    after = close + after;
  }
  return before + text + after;
};
