const helper: number = 1;
function early() {
  return helper.name;
  function helper() {}
}
function replaced() {
  var helper = 2;
  function helper() {}
  return helper;
}
console.log(helper, early(), replaced());
