function label() { return "default"; }
console.log(typeof helper, label());
if (true) { function label() { return "custom"; } }
try { throw 1; } catch (helper) { { function helper() {} } }
switch (1) { case 0: function skipped() {} case 1: function reached() {} }
if (true) function bare() {}
{ let kept = 1; { function kept() {} } }
console.log(label(), typeof helper, typeof skipped, typeof reached, typeof bare, typeof kept);
console.log((function (p) { { function p() {} } return p; })(1), (function () { "use strict"; { function s() {} } return typeof s; })());
