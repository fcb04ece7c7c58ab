const pages = { start: { items: [1, 2, 3], next: 'b' }, b: { items: [4, 5], next: 'c' }, c: { items: [6], next: null } };
const getPage = (cursor) => new Promise((resolve) => setTimeout(resolve, 2, pages[cursor]));
async function* records() {
  try {
    for (let cursor = 'start'; cursor;) {
      const page = await getPage(cursor);
      yield* page.items;
      cursor = page.next;
    }
  } finally { console.log('cursor closed'); }
}
for await (const id of records()) { if (id > 4) break; console.log('record', id); }
console.log(await Array.fromAsync(records(), (id) => ({ id })));
