import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const PAGE_SIZE = 2;

/** The REST service behind the tickets example. */
export async function startHelpDesk() {
  const desk = { url: '', tickets: new Map(), users: new Set(), isDown: false, close: undefined };

  function answer(method, { project, slug, revision, page }, body) {
    const key = `${project}/${slug}`;
    const found = desk.tickets.get(key);
    const put = (ticket) => ({ tickets: [desk.tickets.set(key, ticket).get(key)] });
    if (slug === undefined) {
      const keys = [...desk.tickets.keys()].filter((each) => each > page && each.startsWith(project && `${project}/`));
      const shown = keys.sort().slice(0, PAGE_SIZE);
      return { tickets: shown.map((each) => desk.tickets.get(each)), next: shown[PAGE_SIZE - 1] ?? '' };
    }
    if (method === 'GET') return { tickets: found ? [found] : [] };
    if (method === 'POST') return found ? 409 : put({ ...body, id: randomUUID(), project, slug, revision: 1 });
    if (String(found?.revision) !== revision) return 412;
    if (method === 'PUT') return put({ ...found, ...body, revision: found.revision + 1 });
    desk.tickets.delete(key);
    return { tickets: [found] };
  }

  const server = createServer(async (request, response) => {
    desk.users.add(decodeURIComponent(String(request.headers['x-on-behalf-of'])));
    const query = Object.fromEntries(new URL(request.url, desk.url).searchParams);
    const body = JSON.parse((await text(request).catch(() => '')) || '{}');
    // As a proxy in front of it would say.
    const result = desk.isDown ? 404 : answer(request.method, query, body);
    if (typeof result === 'number') response.writeHead(result).end();
    else response.end(JSON.stringify({ next: '', ...result }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  desk.url = `http://127.0.0.1:${server.address().port}`;
  desk.close = () => server.close().closeAllConnections();
  return desk;
}
