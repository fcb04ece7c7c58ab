function schedule(principal, annualRate, months) {
  var r = annualRate / 12, payment = principal * r / (1 - Math.pow(1 + r, -months)), rows = [];
  for (var m = 1; m <= months; m++) {
    var interest = principal * r;
    principal -= payment - interest;
    rows.push({
      due: new Date(2024, m, 0).toLocaleDateString('en-GB', { day: '2-digit', month: 'short', year: 'numeric' }),
      interest: Math.round(interest * 100) / 100,
      balance: Math.abs(principal).toLocaleString(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 })
    });
  }
  return rows;
}
console.table(schedule(15000, 0.069, 10));
