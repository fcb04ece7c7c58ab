abstract class Employee {
  protected static readonly gbp = new Intl.NumberFormat('en-GB', { style: 'currency', currency: 'GBP' });
  constructor(public readonly name: string) {}
  abstract get monthly(): number;
  toString(): string { return `${this.name} (${this.constructor.name}): ${Employee.gbp.format(this.monthly)}`; }
}
class Salaried extends Employee {
  constructor(name: string, private annual: number) { super(name); }
  override get monthly() { return this.annual / 12; }
}
class Hourly extends Employee {
  constructor(name: string, private rate: number, private hours = 160) { super(name); }
  override get monthly() { return this.rate * (this.hours + Math.max(0, this.hours - 160) / 2); }
}
const team: Employee[] = [new Salaried('Priya', 71500), new Hourly('Tom', 18.75, 172)];
console.log(team.join('\n'));
console.log(team);
