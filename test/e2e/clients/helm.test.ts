import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { Child } from '../../../src/testing/programs/child.js';
import { plane, programs, usePrograms } from '../support/index.js';
import { useRestaurant } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { managersOf, toppingsOf } from './support.js';

const CHART = inCheckout('test/fixtures/menu-chart');

const FIRST = { plain: { tomato: 1, mozzarella: 1 }, meaty: { salami: 2 } };
const SECOND = { plain: { tomato: 3 }, cheesy: { mozzarella: 2 } };

describe('Helm', () => {
  const paths = usePrograms(programs.helm);
  const here = useRestaurant();
  const scratchDir = useScratchDirs();

  function tryHelm(...args) {
    // The user's own cluster, plugins and settings stay out of it.
    const env = { HOME: scratchDir(), KUBECONFIG: plane.admin.kubeconfig };
    return new Child([paths.helm, ...args, '-n', here.namespace, '--wait', '--timeout=20s'], { env }).ended;
  }
  async function helm(...args) {
    const { code, stderr } = await tryHelm(...args);
    // Helm sometimes logs that it has cancelled a watch of its own.
    const complaints = stderr.replace(/^.*watch ended with error.*context canceled.*\n/gm, '');
    expect({ code, complaints }, args[0]).to.deep.equal({ code: 0, complaints: '' });
  }
  const release = (pizzas) => ['menu', CHART, '--set-json', `pizzas=${JSON.stringify(pizzas)}`];

  async function menu() {
    const { items } = await plane.client.requestOk(here.pizzas);
    return Object.fromEntries(items.map((each) => [each.metadata.name, toppingsOf(each)]));
  }

  for (const { flags, manager } of [
    { flags: [], manager: 'helm Apply' },
    { flags: ['--server-side=false'], manager: 'helm Update' },
  ]) {
    it(`installs, upgrades, rolls back and uninstalls with ${['--wait', ...flags].join(' ')}`, async () => {
      await helm('install', ...release(FIRST), ...flags);
      expect(await menu()).to.deep.equal(FIRST);
      expect(managersOf(await here.get('plain'))).to.deep.equal([manager]);

      await helm('upgrade', ...release(SECOND), ...flags);
      expect(await menu()).to.deep.equal(SECOND);

      await helm('rollback', 'menu', '1', ...flags);
      expect(await menu()).to.deep.equal(FIRST);

      await helm('uninstall', 'menu');
      expect(await menu()).to.deep.equal({});
    });
  }

  it("passes on the server's reason for refusing a pizza", async () => {
    const { code, stderr } = await tryHelm('install', ...release({ odd: { gravel: 1 } }));
    expect(code).to.equal(1);
    expect(stderr).to.contain('unknown topping: gravel');
  });
});
