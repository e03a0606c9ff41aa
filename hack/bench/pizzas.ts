import type { H2Client, Request } from './h2-client.js';

export const GROUP = 'restaurant.programming-kubernetes.info';
export const TOPPINGS = ['tomato', 'mozzarella', 'salami'];

export const MERGE = { 'content-type': 'application/merge-patch+json' };
export const APPLY = { 'content-type': 'application/apply-patch+yaml' };
/** Every stored pizza has it once. It starts with a rare letter, which is quicker to search for than a quote. */
export const ITEM_MARK = 'Timestamp":';

let serial = 0;

/** The requests for one server's pizzas in one namespace. Each checks its reply. `padding` makes them larger. */
export function pizzasOf(
  { client, group }: { client: H2Client; group: string },
  namespace: string,
  { padding }: { padding?: string } = {},
) {
  const path = `/apis/${group}/v1beta1/namespaces/${namespace}/pizzas`;
  const revisions = new Map<string, string>();

  async function expecting(mark: string, request: Request) {
    const text = await client.text(request);
    if (!text.includes(mark))
      throw new Error(`${request.method ?? 'GET'} ${request.path} answered: ${text.slice(0, 400)}`);
    return text;
  }

  /** Changes a quantity and an annotation, so that no write is a no-op. */
  async function write(
    request: Request,
    name: string,
    { shelf = 0, resourceVersion }: { shelf?: number; resourceVersion?: string } = {},
  ) {
    const note = String(++serial);
    const metadata = {
      name,
      resourceVersion,
      labels: { app: 'menu', shelf: String(shelf) },
      annotations: { note, padding },
    };
    const toppings = TOPPINGS.map((topping, index) => ({
      name: topping,
      quantity: index === 0 ? 1 + (serial % 97) : 1,
    }));
    const body = JSON.stringify({ apiVersion: `${group}/v1beta1`, kind: 'Pizza', metadata, spec: { toppings } });
    return /"resourceVersion":"(\d+)"/.exec(await expecting(`"note":"${note}"`, { ...request, body }))?.[1];
  }

  return {
    path,
    get: (name: string) => expecting(ITEM_MARK, { path: `${path}/${name}` }),
    list: () => expecting('"PizzaList"', { path }),
    create: (name = `p-${serial}`, shelf = 0) => write({ method: 'POST', path }, name, { shelf }),
    apply: (name: string) =>
      write({ method: 'PATCH', path: `${path}/${name}?fieldManager=bench`, headers: APPLY }, name),
    annotate(name: string) {
      const body = JSON.stringify({ metadata: { annotations: { note: String(++serial) } } });
      return expecting(ITEM_MARK, { method: 'PATCH', path: `${path}/${name}`, headers: MERGE, body });
    },
    delete: (name: string) => expecting('"Success"', { method: 'DELETE', path: `${path}/${name}` }),
    /** The first for a name creates it. */
    async update(name: string) {
      const resourceVersion = revisions.get(name);
      const request = resourceVersion ? { method: 'PUT', path: `${path}/${name}` } : { method: 'POST', path };
      revisions.set(name, (await write(request, name, { resourceVersion })) ?? '1');
    },
  };
}
