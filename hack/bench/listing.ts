import type { H2Client } from './h2-client.js';
import { counterOf } from './measure.js';
import { ITEM_MARK } from './pizzas.js';

const CONTINUE = /"continue":"([^"]+)"/;
/** A list's metadata is this near to its start, or to its end. */
const EDGE_BYTES = 1000;

/** Follows the pages, and throws unless they hold exactly `expected` objects. */
export async function list({ client }: { client: H2Client }, path: string, expected: number, headers = {}) {
  const items = counterOf(ITEM_MARK);
  for (let token: string | undefined = ''; token !== undefined;) {
    let [first, last] = ['', ''];
    await client.stream({ path: token ? `${path}&continue=${token}` : path, headers }, (chunk) => {
      items.add(chunk);
      if (first.length < EDGE_BYTES) first += chunk.toString('latin1', 0, EDGE_BYTES);
      last = (last + chunk.toString('latin1', Math.max(chunk.length - EDGE_BYTES, 0))).slice(-EDGE_BYTES);
    });
    token = (CONTINUE.exec(first) ?? CONTINUE.exec(last))?.[1];
    if (token === undefined && items.count !== expected) {
      throw new Error(`${path} gave ${items.count} of ${expected} objects: ${first.slice(0, 300)}`);
    }
  }
}
