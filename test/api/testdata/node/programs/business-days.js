'use strict';
var HOLIDAYS = ['2025-12-25', '2025-12-26', '2026-01-01'];
function addBusinessDays(date, n) {
  var d = new Date(date.getTime());
  while (n > 0) {
    d.setDate(d.getDate() + 1);
    if (d.getDay() % 6 !== 0 && HOLIDAYS.indexOf(d.toISOString().substr(0, 10)) === -1) n--;
  }
  return d;
}
[1, 3, 5, 10].forEach(function (n) {
  var due = addBusinessDays(new Date('December 22, 2025 09:00'), n);
  console.log('+%d days: %s | %s', n, due.toDateString(), due.toUTCString(), due);
});
