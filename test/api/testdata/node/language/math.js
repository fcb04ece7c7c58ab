// Results whose last digit an inexact library gets wrong.
console.log(1.05 ** 10, Math.pow(1 + 0.06 / 12, 360), 1.07 ** -30, 10 ** 308, 10 ** -7, (-1.1) ** 7, 2 ** 0.25, 2 ** 53, 2n ** 70n, "2" ** 3);
console.log([1e15, 1000, 0.001, 2].map(Math.log10), [8, 10, 2 ** -1074].map(Math.log2), Math.log(10), Math.exp(1), Math.cbrt(-27));
console.log(Math.sin(Math.PI), Math.cos(Math.PI / 2), Math.sin(Math.PI / 6), Math.cos(Math.PI / 3), Math.tan(Math.PI / 4));
const special = [0, -0, 1, -1, Infinity, -Infinity, NaN];
for (const name of ["log", "log2", "log10", "cbrt", "sin", "cos"]) console.log(name, ...special.map((x) => Math[name](x)));
for (const x of [...special, -8]) console.log(...[...special, 3, 0.5].map((y) => x ** y));
