function debounce(fn, wait) {
  var timer;
  return function () {
    var self = this, args = Array.prototype.slice.call(arguments);
    clearTimeout(timer);
    timer = setTimeout(function () { fn.apply(self, args); }, wait);
  };
}
var box = { name: 'search', onInput: debounce(function (q) { console.log(this.name, 'for', JSON.stringify(q)); }, 60) };
var keys = 'node'.split(''), typed = '';
var interval = setInterval(function () {
  box.onInput(typed += keys.shift());
  if (!keys.length) clearInterval(interval);
}, 5);
process.on('exit', function (code) { console.log('exit', code); });
