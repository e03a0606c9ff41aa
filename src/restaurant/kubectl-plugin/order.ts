import { defineCommand } from './command.js';
import { integer, text, type Flag } from './flags.js';

const dryRun: Flag<boolean> = {
  help: 'With =server, check the order and the stock, and keep nothing',
  read(value) {
    if (value !== 'server' && value !== 'none') throw new Error('it must be --dry-run=server or --dry-run=none');
    return value === 'server';
  },
};

export const order = defineCommand({
  name: 'order',
  summary: 'Order a pizza of the namespace.',
  argument: 'PIZZA',
  flags: {
    count: integer('How many. The default is 1'),
    name: text('NAME', "The order's name. The default is the pizza's with a random ending"),
    'dry-run': dryRun,
  },

  async run(pizza, { count = 1, name, 'dry-run': dryRun }, { orders, timeoutMs }) {
    const draft = { metadata: name ? { name } : { generateName: `${pizza}-` }, spec: { pizza, count } };
    const { apiVersion, metadata } = await orders.create(draft, { dryRun, timeoutMs });
    const [group] = apiVersion.split('/');
    process.stdout.write(`order.${group}/${metadata.name} created${dryRun ? ' (server dry run)' : ''}\n`);
  },
});
