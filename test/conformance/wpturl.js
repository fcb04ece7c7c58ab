// Checks one of the tables in url/resources. Its strings are comments.
const result = { run: 0, failures: [] };
const rows = (list) => list.filter((row) => typeof row === "object");

// expected is the fields that the URL must have, or null if it must be refused.
function check(label, make, expected) {
  result.run++;
  let url = null;
  try {
    url = make();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  const fail = (why) => result.failures.push(`${JSON.stringify(label)}: ${why}`);
  if (!url || !expected) return url ? fail(`accepted as ${url}`) : expected && fail("refused");
  const wrong = Object.keys(expected).find((name) => name !== "comment" && `${url[name]}` !== expected[name]);
  if (wrong) fail(`${wrong} is ${JSON.stringify(url[wrong])}, not ${JSON.stringify(expected[wrong])}`);
}

const set = (href, field, value) => () => Object.assign(new URL(href), { [field]: value });
const table = JSON.parse(input.text);

switch (input.name) {
  case "setters_tests.json":
    for (const [field, list] of Object.entries(table)) {
      for (const { href, new_value, expected } of rows(list)) check([href, field, new_value], set(href, field, new_value), expected);
    }
    break;
  case "toascii.json":
    for (const { input, output } of rows(table)) {
      check(input, () => new URL(`https://${input}/x`), output === null ? null : { host: output, pathname: "/x" });
      for (const field of ["host", "hostname"]) check([field, input], set("https://x/x", field, input), { [field]: output ?? "x" });
    }
    break;
  case "IdnaTestV2.json":
    for (const { input, output } of rows(table).filter((row) => row.input !== "")) {
      const host = input.replace(/[:/?#\\@]/g, encodeURIComponent);
      check(input, () => new URL(`https://${host}/x`), output === null ? null : { host: output, pathname: "/x" });
    }
    break;
  case "percent-encoding.json":
    for (const { input, output } of rows(table)) {
      check(input, () => new URL(`https://x/?${input}#${input}`), { search: `?${output["utf-8"]}`, hash: `#${output["utf-8"]}` });
    }
    break;
  default:
    for (const { input, base, failure, relativeTo, ...fields } of rows(table)) {
      check([input, base], () => new URL(input, base ?? undefined), failure ? null : fields);
    }
}
return result;
