import { pizza, pizzasIn } from '../../e2e/support/restaurant.js';
import { collectionOf, kindOf, NAMESPACE, objectFor, pathOf, PIZZA, versionOf } from './kinds.js';
import type { Trial } from './trial.js';
import { exchange } from './wire.js';

const ITEMS = ['ham', 'kale'];
/** About what the orders ask for, so that some are refused. */
const PORTIONS = 9;
const CREATES_AT_ONCE = 50;

/** Makes the pizza and its stock, starts the history, and then writes the Notes. Gives their revisions. */
export async function stockUp({ servers: [server], recorder }: Trial) {
  async function create(path: string, object: object) {
    const reply = await exchange(await server.connection(), 'POST', path, object);
    if (reply?.status !== 201) throw new Error(`cannot stock up: ${JSON.stringify(reply)}`);
    return reply.body;
  }
  const items = [];
  for (const name of ITEMS) {
    const item = { ...objectFor(`toppings/${name}`, 0), spec: { cost: 1, stock: PORTIONS } };
    items.push(versionOf('toppings/', await create(collectionOf('toppings/'), item)));
  }
  await create(pizzasIn(NAMESPACE), pizza(PIZZA, Object.fromEntries(ITEMS.map((name) => [name, 1]))));
  // The first object of a CRD's kind takes one more revision, for the server's own record of that CRD.
  for (const key of ['notes/first', 'reports/first']) {
    await create(collectionOf(key), objectFor(key, 1));
    await exchange(await server.connection(), 'DELETE', pathOf(key));
  }
  Object.assign(recorder.history.stock, { items, portions: PORTIONS });
  recorder.history.start = await recorder.list(() => server);
  recorder.skipLogTo(recorder.history.start);

  const revisions = new Map<string, number>();
  const waiting = kindOf('notes/').keys.values();
  async function createNotes() {
    for (const key of waiting) {
      const outcome = await recorder.perform(server, { verb: 'create', key, value: recorder.tick() });
      if (outcome?.kind === 'ok') revisions.set(key, outcome.object.revision);
    }
  }
  await Promise.all(Array.from({ length: CREATES_AT_ONCE }, createNotes));
  return revisions;
}
