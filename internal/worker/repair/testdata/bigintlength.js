console.log((1n).length, (2n ** 64n).name);
