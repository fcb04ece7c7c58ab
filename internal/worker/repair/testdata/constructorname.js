class Report { constructor() { this.stack = new Error("x").stack; } }
console.log(new Report().stack.includes("at new Report "));
