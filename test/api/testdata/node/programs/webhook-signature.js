const crypto = require('crypto');
const secret = 'example-signing-secret';
const sign = (t, body) => crypto.createHmac('sha256', secret).update(`${t}.${body}`, 'utf8').digest('hex');
function verify(header, body) {
  const { t, v1 } = Object.fromEntries(header.split(',').map((p) => p.split('=')));
  return crypto.timingSafeEqual(Buffer.from(v1, 'hex'), Buffer.from(sign(t, body), 'hex'));
}
const body = JSON.stringify({ type: 'invoice.paid', amount: 4200, note: '€' });
const header = `t=1700000000,v1=${sign(1700000000, body)}`;
console.log(header, verify(header, body), verify(header, body + ' '));
try { verify('t=1,v1=abcd', body); } catch (e) { console.log(e.code, e.message); }
