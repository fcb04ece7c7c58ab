const asked = [];
const scope = new Proxy({ rate: 1.07 }, { has: (_, key) => asked.push(key) && key !== "console" && key !== "asked" && key !== "Set" });
with (scope) console.log(rate ** 10, [...new Set(asked)].join());
