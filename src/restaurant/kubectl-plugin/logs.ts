import { once } from 'node:events';
import { defineCommand } from './command.js';
import { integer, toggle } from './flags.js';

/** As `kubectl pizza order` and `kubectl get -o name` print it. */
const TYPE_PREFIX = /^orders?(\.[^/]+)?\//;
const ALL_LINES = -1;

export const logs = defineCommand({
  name: 'logs',
  summary: "Print an order's progress.",
  argument: 'ORDER',
  flags: {
    follow: { ...toggle('Go on until the order is ready or gone'), short: 'f' },
    tail: integer('Start with only the last N lines. The default, -1, means all'),
  },

  async run(order, { follow, tail = ALL_LINES }, { orders, timeoutMs }) {
    if (tail < ALL_LINES) throw new Error('--tail must be greater than or equal to -1');
    const query = { follow, tailLines: tail === ALL_LINES ? undefined : tail };
    for await (const chunk of orders.stream(order.replace(TYPE_PREFIX, ''), 'log', { query, timeoutMs })) {
      if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
    }
  },
});
