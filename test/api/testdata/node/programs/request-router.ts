type Handler = (params: Record<string, string>, query: URLSearchParams) => unknown;
const routes: Array<[RegExp, Handler]> = [];
function route(pattern: `/${string}`, handler: Handler): void {
  routes.push([new RegExp(`^${pattern.replace(/:(\w+)/g, '(?<$1>[^/]+)')}/?$`), handler]);
}
route('/users/:id', ({ id }, q) => ({ id: decodeURIComponent(id), fields: q.getAll('field') }));
route('/orders/:year/:number', (params) => params);
for (const target of ['/users/j%C3%B6rg?field=name&field=e+mail', '/orders/2025/17/', '/missing']) {
  const { pathname, searchParams } = new URL(target, 'https://example.com');
  const found = routes.find(([re]) => re.test(pathname));
  console.log(pathname, found ? found[1](pathname.match(found[0])!.groups!, searchParams) : <const>{ status: 404 });
}
