function pick(n: number): string {
  switch (n) {
    case 0:
      return twice("a") + pick.name;
    case 1:
      let early = function () { return "early"; };
      return early();
    case 2:
      try { return early(); } catch (e) { return (e as Error).name; }
    default:
      function twice(s: string) { return s + s; }
      function* letters() { yield twice("b"); }
      return [...letters(), twice.name].join();
  }
}
console.log([0, 1, 2, 3].map(pick));
