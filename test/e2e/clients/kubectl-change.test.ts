import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { eventually, plane } from '../support/index.js';
import { mergePatch, pizza, useRestaurant } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { fed, managersOf, named, toppingsOf } from './support.js';

const PATCHES = [
  {
    type: 'strategic',
    patch: { spec: { toppings: [{ name: 'tomato', quantity: 5 }] } },
    gives: { tomato: 5, salami: 1 },
  },
  { type: 'merge', patch: { spec: { toppings: [{ name: 'tomato', quantity: 5 }] } }, gives: { tomato: 5 } },
  { type: 'json', patch: [{ op: 'remove', path: '/spec/toppings/0' }], gives: { salami: 1 } },
];

describe('kubectl, on a pizza that exists', () => {
  const here = useRestaurant();
  const scratchDir = useScratchDirs();
  beforeEach(() => here.create(pizza('a', { tomato: 1, salami: 1 }, { labels: { size: 'small' } })));

  it('describes it, with its events', async () => {
    const { apiVersion, kind, metadata } = await here.get('a');
    const involvedObject = { apiVersion, kind, name: 'a', namespace: here.namespace, uid: metadata.uid };
    await plane.client.requestOk(`/api/v1/namespaces/${here.namespace}/events`, {
      body: {
        metadata: { name: 'baked' },
        involvedObject,
        type: 'Normal',
        reason: 'Baked',
        message: 'Out of the oven',
      },
    });
    const text = (await here.kubectl(['describe', 'pizza', 'a'])).replace(/\s+/g, ' ');
    expect(text).to.contain(`Name: a Namespace: ${here.namespace} Labels: size=small`);
    expect(text).to.contain('Spec: Toppings: Name: tomato Quantity: 1 Name: salami Quantity: 1 Status: Cost: 0.3');
    expect(text).to.match(/Events: .* Normal Baked .* Out of the oven/);
  });

  it('edits it', async () => {
    const editor = join(scratchDir(), 'editor');
    writeFileSync(editor, `text=$(sed 's/name: salami/name: mozzarella/' "$1") && printf '%s\\n' "$text" >"$1"\n`);
    const env = { KUBE_EDITOR: 'sh "$EDITOR_SCRIPT"', EDITOR_SCRIPT: editor, SHELL: '/bin/sh' };
    expect(await here.kubectl(['edit', 'pizza', 'a'], { env })).to.equal(`${named('a')} edited\n`);
    const edited = await here.get('a');
    expect(toppingsOf(edited)).to.deep.equal({ tomato: 1, mozzarella: 1 });
    expect(managersOf(edited)).to.include('kubectl-edit Update');
  });

  for (const { type, patch, gives } of PATCHES) {
    it(`patches it with --type=${type}`, async () => {
      const printed = await here.kubectl(['patch', 'pizza', 'a', `--type=${type}`, '-p', JSON.stringify(patch)]);
      expect(printed).to.equal(`${named('a')} patched\n`);
      expect(toppingsOf(await here.get('a'))).to.deep.equal(gives);
    });
  }

  it('says when a patch changes nothing', async () => {
    const printed = await here.kubectl(['patch', 'pizza', 'a', '-p', '{"metadata":{"labels":{"size":"small"}}}']);
    expect(printed).to.equal(`${named('a')} patched (no change)\n`);
  });

  it('replaces it, but not from a stale copy', async () => {
    const stale = await here.get('a');
    expect(await here.kubectl(['replace', '-f-'], fed(pizza('a', { salami: 2 })))).to.equal(`${named('a')} replaced\n`);
    const refused = await here.tryKubectl(['replace', '-f-'], fed(stale));
    expect(refused.stderr).to.match(/\(Conflict\).* the object has been modified/);

    const stored = await here.get('a');
    expect(toppingsOf(stored)).to.deep.equal({ salami: 2 });
    expect(stored.metadata).to.include({ uid: stale.metadata.uid, generation: 2 }).and.not.to.have.property('labels');
  });

  it('adds and removes labels, in the same generation', async () => {
    await here.kubectl(['label', 'pizza', 'a', 'spicy=yes', 'size-']);
    expect((await here.get('a')).metadata).to.deep.include({ labels: { spicy: 'yes' }, generation: 1 });
  });

  /** Resolves once kubectl is watching, so that only an event can end its wait. */
  async function waiting(condition) {
    const child = plane.spawnKubectl(['-n', here.namespace, 'wait', 'pizza/a', `--for=${condition}`, '-v=6']);
    await eventually(() => expect(child.stderr).to.match(/watch=true.*200 OK/));
    expect(child.stdout).to.equal('');
    return child;
  }

  it('waits for a field to take a value', async () => {
    const { ended } = await waiting('jsonpath={.status.cost}=0.5');
    await mergePatch(`${here.pizzas}/a`, pizza('a', { tomato: 5 }));
    expect(await ended).to.include({ code: 0, stdout: `${named('a')} condition met\n` });
  });

  it('waits for its deletion', async () => {
    const { ended } = await waiting('delete');
    await plane.client.requestOk(`${here.pizzas}/a`, { method: 'DELETE' });
    expect(await ended).to.include({ code: 0, stdout: `${named('a')} condition met\n` });
  });

  it('deletes it, but not with --dry-run=server', async () => {
    await here.kubectl(['delete', 'pizza', 'a', '--dry-run=server']);
    expect(await here.names()).to.deep.equal(['a']);
    await here.kubectl(['delete', 'pizza', 'a']);
    expect(await here.names()).to.deep.equal([]);
  });
});
