const item = `item-${Math.floor(Math.random() * 1e9)}` // the same in every attempt

const charge = await tools.charge(item) // waits for approval
const shipment = await tools.ship(item)
await new Promise(done => setTimeout(done, 10_000)) // past the deadline, so it is Temporal's timer
const reminder = await tools.remind(item)

return { item, charge, shipment, reminder }
