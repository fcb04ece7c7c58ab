import Decimal from 'decimal.js';

const rate = new Decimal('0.0525').div(12);
const payment = rate.times(250000).div(Decimal.sub(1, rate.plus(1).pow(-360)));
console.log(payment.toFixed(2), payment, Decimal.sum(0.1, 0.2).eq(0.3), Decimal.sqrt(2).toString(), Decimal.ln(10).toSD(15).toString());
