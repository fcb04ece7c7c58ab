const { errno, signals } = require("os").constants;
console.log(JSON.stringify(errno));
console.log(JSON.stringify(signals));
