for (const Kind of [Uint8Array, Int32Array, Float64Array]) {
  for (const range of [[1, 0], [2, 0, 3], [-1, -3], [3, 0], [0, 1], [1, 2, 1], ["1", null], [NaN, 1, Infinity]]) {
    const all = Kind.of(1, 2, 3, 4, 5, 6);
    all.subarray(1, 4).copyWithin(...range);
    console.log(all.join());
  }
}
