enum Status { Draft, Paid, Shipped, Cancelled = 9 }
enum Action { Pay = 'PAY', Ship = 'SHIP', Cancel = 'CANCEL' }
const transitions: Partial<Record<Status, Partial<Record<Action, Status>>>> = {
  [Status.Draft]: { [Action.Pay]: Status.Paid, [Action.Cancel]: Status.Cancelled },
  [Status.Paid]: { [Action.Ship]: Status.Shipped },
};
let status = Status.Draft as Status;
for (const action of Object.values(Action)) {
  const next: Status | undefined = transitions[status]?.[action];
  console.log(next === undefined ? `cannot ${action} when ${Status[status]}` : `${Status[status]} -> ${Status[(status = next)]}`);
}
console.log(Status, transitions);
