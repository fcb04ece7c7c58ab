const rows = [];
rows[2] = "x";
console.log(rows.find(Boolean), rows.findIndex(Boolean), [1, , ,].findLast(Boolean), [1, , ,].findLastIndex(Boolean.bind(null)));
console.log(Array.from({ length: 2 }, Number).join(), JSON.stringify(Array.from({ length: 2 }, Object)), Float64Array.from({ length: 2 }, Number).join());
try { Array.from({ length: 1 }, BigInt); } catch (error) { console.log(error.name); }
