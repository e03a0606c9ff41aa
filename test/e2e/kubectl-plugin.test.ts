import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import manifest from '../../package.json' with { type: 'json' };
import { eventually, plane } from './support/index.js';
import { GROUP, mergePatch, ordersIn, pizza, useRestaurant } from './support/restaurant.js';

const READY = {
  type: 'Ready',
  status: 'True',
  lastTransitionTime: '2030-01-02T03:04:05Z',
  reason: 'Baked',
  message: '',
};

describe('kubectl pizza', () => {
  const here = useRestaurant();
  let bin, env, orders;
  before('put the plugin on the PATH', async () => {
    bin = await mkdtemp(join(tmpdir(), 'plugin-'));
    const script = `#!/bin/sh\nexec "${process.execPath}" "${inCheckout(manifest.bin['kubectl-pizza'])}" "$@"\n`;
    await writeFile(join(bin, 'kubectl-pizza'), script, { mode: 0o755 });
    env = { PATH: `${bin}${delimiter}${process.env.PATH}` };
  });
  after(() => rm(bin, { recursive: true }));
  beforeEach(async () => {
    orders = ordersIn(here.namespace);
    await here.create(pizza('house', { tomato: 1 }));
  });
  // The toppings are shared with other tests, and an order holds some.
  afterEach(() => plane.client.requestOk(`${orders}?gracePeriodSeconds=0`, { method: 'DELETE' }));

  const argsOf = (line) => ['pizza', ...line.split(' '), '-n', here.namespace];
  const run = (line) => plane.kubectl(argsOf(line), { env });

  it('orders a pizza, and follows the order until it is ready', async () => {
    const [order] = (await run('order house --count=2')).stdout.split(' ');
    expect(order).to.match(new RegExp(`^order\\.${GROUP}/house-\\w{5}$`));
    const following = plane.spawnKubectl(argsOf(`logs -f ${order} --tail 1`), { env });
    await eventually(() => expect(following.stdout).to.match(/^\S+ Reserved 2 x tomato\n$/));
    await mergePatch(`${orders}/${order.split('/')[1]}/status`, { status: { phase: 'Ready', conditions: [READY] } });
    const { code, stdout } = await following.ended;
    expect([code, stdout.split('\n').slice(1)]).to.deep.equal([0, ['2030-01-02T03:04:05Z Ready', '']]);
  });

  it('keeps nothing of a dry run', async () => {
    const { stdout } = await run('order house --name lunch --dry-run=server');
    expect(stdout).to.equal(`order.${GROUP}/lunch created (server dry run)\n`);
    expect((await plane.client.requestOk(orders)).items).to.deep.equal([]);
  });

  it("fails in kubectl's words", async () => {
    const cases = {
      'order calzone --name a': `Error from server (Forbidden): orders.${GROUP} "a" is forbidden: unknown pizza: calzone\n`,
      'order house --name a --count -1': 'The Order "a" is invalid: spec.count: Invalid value: -1',
      'logs a': `Error from server (NotFound): orders.${GROUP} "a" not found\n`,
      'logs a --as ann': 'User "ann" cannot get resource "orders/log"',
      'logs a --context nowhere': 'error: context "nowhere" does not exist\n',
      'logs a --folow': "error: unknown flag: --folow\nSee 'kubectl pizza logs --help' for usage.\n",
    };
    for (const [line, message] of Object.entries(cases)) {
      const { code, stderr } = await run(line);
      expect(stderr, line).to.contain(message);
      expect(code).to.equal(1);
    }
  });
});
