const zones = Intl.supportedValuesOf("timeZone");
console.log(zones.length, zones[0], zones.at(-1), zones.includes("Asia/Calcutta"), zones.includes("UTC"));
console.log(require("crypto").hash("sha256", zones.join()));
