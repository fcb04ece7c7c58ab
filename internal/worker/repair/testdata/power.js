const rate = 1.07;
console.log(rate ** 10, 1.05 ** 10);
let grown = 1.07, calls = 0;
const rates = { a: 1.07, b: 1.07 }, once = (v) => (calls++, v);
grown **= 10, once(rates).a **= 10, once(rates)[once("b")] **= 10;
console.log(grown, rates.a, rates.b, calls);
console.log("2" ** -0.5, "1.05" ** "30");
