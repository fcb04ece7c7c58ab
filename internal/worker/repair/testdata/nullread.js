const uses = [(o) => o.id, (o) => o["a" + 1], (o) => o.f(), (o) => (o.id = 1), (o) => { const { id } = o; }];
for (const use of uses) for (const v of [null, undefined]) try { [v].map(use); } catch (e) { console.log(e.message); }
