function kind(early = typeof new.target) { return [early, typeof new.target, (() => typeof new.target)()].join(); }
class Report {
  constructor() { console.log(kind(), this.method(), new.target.name, typeof Date(), new (function () { this.t = typeof new.target; })().t); }
  method() { return typeof new.target; }
}
new Report();
