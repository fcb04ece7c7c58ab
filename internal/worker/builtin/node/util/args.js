// util.parseArgs.

function fail(code, message) {
  const error = new TypeError(message);
  error.code = `ERR_PARSE_ARGS_${code}`;
  throw error;
}

function tokenize(args, options) {
  const tokens = [];
  const longName = (short) => Object.keys(options).find((name) => options[name].short === short) ?? short;
  const takesValue = (name) => Object.hasOwn(options, name) && options[name].type === "string";
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    const option = (name, rawName, inline) => {
      const token = { kind: "option", name, rawName, index, value: inline, inlineValue: inline === undefined ? undefined : true };
      if (inline === undefined && takesValue(name) && index + 1 < args.length) {
        token.value = args[++index];
        token.inlineValue = false;
      }
      tokens.push(token);
    };
    if (arg === "--") {
      tokens.push({ kind: "option-terminator", index });
      while (++index < args.length) tokens.push({ kind: "positional", index, value: args[index] });
    } else if (arg.startsWith("--")) {
      const equals = arg.indexOf("=", 3);
      const rawName = equals < 0 ? arg : arg.slice(0, equals);
      option(rawName.slice(2), rawName, equals < 0 ? undefined : arg.slice(equals + 1));
    } else if (arg.length > 1 && arg[0] === "-") {
      for (let i = 1; i < arg.length; i++) {
        const name = longName(arg[i]);
        const inline = takesValue(name) && i + 1 < arg.length ? arg.slice(i + 1) : undefined;
        option(name, `-${arg[i]}`, inline);
        if (inline !== undefined) break;
      }
    } else {
      tokens.push({ kind: "positional", index, value: arg });
    }
  }
  return tokens;
}

function check({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const advice = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${rawName}"`;
    fail("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? advice : ""}`);
  }
  const spelled = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "boolean" && value !== undefined) fail("INVALID_OPTION_VALUE", `Option '${spelled}' does not take an argument`);
  if (option.type === "string" && value === undefined) fail("INVALID_OPTION_VALUE", `Option '${spelled} <value>' argument missing`);
  if (inlineValue === false && value.length > 1 && value[0] === "-") fail("INVALID_OPTION_VALUE", `Option '${rawName}' argument is ambiguous.`);
}

exports.parseArgs = (config = {}) => {
  const { args = [], options = {}, strict = true, allowPositionals = !strict, allowNegative = false } = config;
  const result = { values: Object.create(null), positionals: [] };
  const tokens = tokenize(args, options);
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        fail("UNEXPECTED_POSITIONAL", `Unexpected argument '${token.value}'. This command does not take positional arguments`);
      }
      result.positionals.push(token.value);
    } else if (token.kind === "option") {
      const negated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
      if (negated) token.name = token.name.slice(3);
      const option = Object.hasOwn(options, token.name) ? options[token.name] : undefined;
      if (strict) check(token, option, allowPositionals);
      const value = token.value ?? !negated;
      if (option?.multiple) (result.values[token.name] ??= []).push(value);
      else result.values[token.name] = value;
    }
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) result.values[name] ??= option.default;
  }
  if (config.tokens) result.tokens = tokens;
  return result;
};
