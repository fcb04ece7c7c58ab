const trim = (text) => text.replace(/^[ \t]+/, "").replace(/(?<![ \t])[ \t]+$/, "");

exports.parseEnv = function parseEnv(content) {
  if (typeof content !== "string") throw native.invalidType("content", "of type string", content);
  const lines = content.replaceAll("\r", "").split("\n"), values = new Map();
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i], equals = line.indexOf("=");
    const name = trim(line.slice(0, Math.max(equals, 0))).replace(/^export +/, "");
    if (name === "" || name[0] === "#") continue;
    const rest = line.slice(equals + 1).replace(/^[ \t]+/, ""), quote = rest[0];
    if (quote !== '"' && quote !== "'" && quote !== "`") {
      values.set(name, trim(rest.split("#", 1)[0]));
      continue;
    }
    const quoted = [rest.slice(1)];
    while (!quoted.at(-1).includes(quote) && i + quoted.length < lines.length) quoted.push(lines[i + quoted.length]);
    if (!quoted.at(-1).includes(quote)) {
      values.set(name, rest); // a quote that never closes is part of the value
      continue;
    }
    const value = quoted.join("\n").split(quote, 1)[0];
    values.set(name, quote === '"' ? value.replaceAll("\\n", "\n") : value);
    i += quoted.length - 1;
  }
  const env = Object.create(null);
  for (const name of [...values.keys()].sort()) env[name] = values.get(name);
  return env;
};
