import type { H2Client } from './h2-client.js';
import { counterOf } from './measure.js';
import { ITEM_MARK } from './pizzas.js';

const CONTINUE = /"continue":"([^"]+)"/;

/** Follows the pages, and throws unless they hold exactly `expected` objects. */
export async function list({ client }: { client: H2Client }, path: string, expected: number, headers = {}) {
  const items = counterOf(ITEM_MARK);
  for (let token: string | undefined = ''; token !== undefined;) {
    let [first, last]: [string, Buffer] = ['', Buffer.alloc(0)];
    await client.stream({ path: token ? `${path}&continue=${token}` : path, headers }, (chunk) => {
      items.add(chunk);
      if (first.length < 1000) first += chunk.toString('latin1', 0, 1000);
      if (chunk.length > 0) last = chunk;
    });
    token = (CONTINUE.exec(first) ?? CONTINUE.exec(last.toString('latin1')))?.[1];
    if (token === undefined && items.count !== expected) {
      throw new Error(`${path} gave ${items.count} of ${expected} objects: ${first.slice(0, 300)}`);
    }
  }
}
