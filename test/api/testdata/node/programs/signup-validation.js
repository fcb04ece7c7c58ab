class ValidationError extends Error {
  constructor(field, message, options) {
    super(`${field}: ${message}`, options);
    this.name = this.constructor.name;
    this.field = field;
    Error.captureStackTrace?.(this, this.constructor);
  }
}
function validate(user) {
  const errors = [];
  if (!/^\S+@\S+\.\S+$/.test(user.email)) errors.push(new ValidationError('email', 'is invalid'));
  try { new Date(user.born).toISOString(); } catch (cause) { errors.push(new ValidationError('born', 'is not a date', { cause })); }
  if (errors.length) throw new AggregateError(errors, `${errors.length} problem(s)`);
  return user;
}
for (const user of [{ email: 'a@example.com', born: '1990-04-01' }, { email: 'nope', born: '31/12/1990' }]) {
  try { console.log('ok', validate(user)); } catch (e) {
    console.log(`${e}`, e.errors.map((x) => [x.name, x.message, x.cause?.message]), JSON.stringify(e.errors));
  }
}
