import { expect } from 'chai';
import { GROUP, mergePatch, pizza, useRestaurant } from '../support/restaurant.js';
import { fed, managersOf, named, toppingsOf } from './support.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const WAYS = [
  {
    way: 'client-side',
    flags: [],
    pruneBy: ['-l', 'm=x', `--prune-allowlist=${GROUP}/v1beta1/Pizza`],
    created: 'created',
    changed: 'configured',
    repeated: 'unchanged',
  },
  {
    way: 'server-side',
    flags: ['--server-side'],
    // kubectl refuses to prune by label after a server-side apply.
    pruneBy: ['--applyset=menu'],
    created: 'serverside-applied',
    changed: 'serverside-applied',
    repeated: 'serverside-applied',
  },
];

describe('kubectl apply', () => {
  const here = useRestaurant();
  const apply = (flags, ...objects) => here.kubectl(['apply', '-f', '-', ...flags], fed(...objects));

  for (const { way, flags, pruneBy, created, changed, repeated } of WAYS) {
    describe(way, () => {
      it(`says ${repeated} and writes nothing when repeated, even with a default inside a list item`, async () => {
        const manifest = { ...pizza('a'), spec: { toppings: [{ name: 'tomato' }] } };
        expect(await apply(flags, manifest)).to.equal(`${named('a')} ${created}\n`);
        const first = await here.get('a');
        expect(toppingsOf(first)).to.deep.equal({ tomato: 1 });
        expect(await apply(flags, manifest)).to.equal(`${named('a')} ${repeated}\n`);
        expect(await here.get('a')).to.deep.equal(first);
      });

      it("merges toppings by name: changes one, drops one, and keeps someone else's", async () => {
        await apply(flags, pizza('a', { tomato: 1, salami: 1 }));
        await here.kubectl(['patch', 'pizza', 'a', '-p', '{"spec":{"toppings":[{"name":"mozzarella"}]}}']);
        expect(await apply(flags, pizza('a', { tomato: 3 }))).to.equal(`${named('a')} ${changed}\n`);
        const stored = await here.get('a');
        expect(toppingsOf(stored)).to.deep.equal({ tomato: 3, mozzarella: 1 });
        expect(stored.status).to.deep.equal({ cost: 1.3 });
      });

      it('shows the result of a create and of a change with --dry-run=server, and stores neither', async () => {
        await apply(flags, pizza('old', { tomato: 1 }));
        const before = await here.get('old');
        const dry = [...flags, '--dry-run=server', '-o', 'jsonpath={.items[*].status.cost}'];
        expect(await apply(dry, pizza('old', { tomato: 3 }), pizza('new'))).to.equal('0.3 1.3');
        expect(await here.names()).to.deep.equal(['old']);
        expect(await here.get('old')).to.deep.equal(before);
      });

      it('prunes the pizzas that left the file, but no others, and none in a dry run', async () => {
        const [kept, dropped] = ['kept', 'dropped'].map((name) => pizza(name, { tomato: 1 }, { labels: { m: 'x' } }));
        const applyPruning = (more, ...objects) =>
          here.kubectl(['apply', '-f-', ...flags, '--prune', ...pruneBy, ...more], {
            ...fed(...objects),
            env: { KUBECTL_APPLYSET: 'true' },
          });
        await apply(flags, pizza('other'));
        await applyPruning([], kept, dropped);

        expect(await applyPruning(['--dry-run=server'], kept)).to.contain(
          `${named('dropped')} pruned (server dry run)\n`,
        );
        expect(await here.names()).to.deep.equal(['dropped', 'kept', 'other']);
        expect(await applyPruning([], kept)).to.contain(`${named('dropped')} pruned\n`);
        expect(await here.names()).to.deep.equal(['kept', 'other']);
      });

      it('is foretold by kubectl diff, which writes nothing', async () => {
        const diff = (manifest) => here.tryKubectl(['diff', '-f', '-', ...flags], fed(manifest));
        await apply(flags, pizza('a', { tomato: 1 }));
        const before = await here.get('a');
        expect(await diff(pizza('a', { tomato: 1 }))).to.deep.equal({ code: 0, stdout: '', stderr: '' });

        const { code, stdout, stderr } = await diff(pizza('a', { tomato: 2 }));
        expect({ code, stderr }).to.deep.equal({ code: 1, stderr: '' });
        expect(stdout.match(/^[-+] .*/gm)).to.deep.equal([
          '-  generation: 1',
          '+  generation: 2',
          '-    quantity: 1',
          '+    quantity: 2',
          '-  cost: 0.1',
          '+  cost: 0.2',
        ]);
        expect(await here.get('a')).to.deep.equal(before);
      });
    });
  }

  it("refuses to change another manager's field, until --force-conflicts takes it", async () => {
    await apply(['--server-side', '--field-manager=chef'], pizza('a', { tomato: 1 }));
    const refused = await here.tryKubectl(['apply', '--server-side', '-f', '-'], fed(pizza('a', { tomato: 2 })));
    expect(refused.code).to.equal(1);
    expect(refused.stderr).to.contain(
      'Apply failed with 1 conflict: conflict with "chef": .spec.toppings[name="tomato"].quantity\n',
    );
    expect(toppingsOf(await here.get('a'))).to.deep.equal({ tomato: 1 });

    await apply(['--server-side', '--force-conflicts'], pizza('a', { tomato: 2 }));
    const forced = await here.get('a');
    expect(toppingsOf(forced)).to.deep.equal({ tomato: 2 });
    expect(forced.metadata.managedFields.find(({ manager }) => manager === 'chef').fieldsV1).to.deep.equal({
      'f:spec': { 'f:toppings': { 'k:{"name":"tomato"}': { '.': {}, 'f:name': {} } } },
    });
  });

  describe('moving from client-side to server-side', () => {
    const labelled = (toppings) => pizza('a', toppings, { labels: { spicy: 'yes' } });

    it('takes over with no conflict, and later removes what leaves the file', async () => {
      await apply([], labelled({ tomato: 1, salami: 1 }));
      await apply(['--server-side'], labelled({ tomato: 2, salami: 1 }));
      const upgraded = await here.get('a');
      expect(toppingsOf(upgraded)).to.deep.equal({ tomato: 2, salami: 1 });
      expect(managersOf(upgraded)).to.have.members(['kubectl Apply', 'kubectl-last-applied Apply']);

      await apply(['--server-side'], pizza('a', { tomato: 2 }));
      const { metadata, spec } = await here.get('a');
      expect(spec.toppings).to.deep.equal([{ name: 'tomato', quantity: 2 }]);
      expect(metadata).not.to.have.property('labels');
      expect(JSON.parse(metadata.annotations[LAST_APPLIED]).spec).to.deep.equal(spec);
    });

    it('still conflicts on a field that someone has changed since', async () => {
      await apply([], labelled({ tomato: 1 }));
      await mergePatch(`${here.pizzas}/a?fieldManager=chef`, { metadata: { labels: { spicy: 'no' } } });
      const { code, stderr } = await here.tryKubectl(['apply', '--server-side', '-f-'], fed(labelled({ tomato: 1 })));
      expect(code).to.equal(1);
      expect(stderr).to.contain(`conflict with "chef" using ${GROUP}/v1beta1: .metadata.labels.spicy\n`);
    });
  });
});
