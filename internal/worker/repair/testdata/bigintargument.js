try { console.log(BigInt()); } catch (e) { console.log(e.name); }
console.log(String(BigInt("12")), BigInt.name, BigInt.length);
