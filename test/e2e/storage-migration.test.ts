import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { scheme } from '../../src/restaurant/apis/generated/index.js';
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { removeByForce } from './support/cluster.js';
import { eventually, programs, usePrograms } from './support/index.js';
import { CONTROL_PLANE_PROGRAMS } from './support/programs.js';
import { GROUP, pizza, pizzasIn, topping, TOPPINGS } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

const MIGRATIONS = '/apis/storagemigration.k8s.io/v1alpha1/storageversionmigrations';

describe('rotating the encryption key in Kubernetes’ own ways', function () {
  this.timeout(240_000);
  usePrograms(...CONTROL_PLANE_PROGRAMS, programs.kubeControllerManager);
  let plane, server, file;
  after(() => plane?.stop());
  const scratch = useScratchDirs();

  async function restartWith(...names) {
    const keys = names.map((name) => ({ name, secret: Buffer.alloc(32, name).toString('base64') }));
    const resources = [
      { resources: [`pizzas.${GROUP}`], providers: [{ aesgcm: { keys } }] },
      { resources: [`*.${GROUP}`], providers: [{ identity: {} }] },
    ];
    const config = { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources };
    await writeFile(file, JSON.stringify(config));
    await server.restart(['--encryption-provider-config', file]);
  }
  const pizzas = async () =>
    (await plane.client.requestOk(`/apis/${GROUP}/v1beta1/pizzas`)).items.map(({ metadata, spec }) => ({
      uid: metadata.uid,
      generation: metadata.generation,
      managedFields: metadata.managedFields,
      spec,
    }));

  before('store pizzas, one of them set aside', async () => {
    file = join(scratch(), 'encryption.json');
    plane = await startControlPlane({ dir: scratch(), migratesStorage: true });
    const command = [process.execPath, inCheckout('dist/main.js')];
    server = await plane.startServer({ name: 'pizza-apiserver', scheme, command });
    await restartWith('a');
    await plane.client.requestOk(TOPPINGS, { body: topping('tomato', 1) });
    await plane.client.requestOk('/api/v1/namespaces', { body: { metadata: { name: 'gone' } } });
    for (const [namespace, name] of [
      ['default', 'one'],
      ['default', 'two'],
      ['gone', 'three'],
    ]) {
      await plane.client.requestOk(pizzasIn(namespace), { body: pizza(name, { tomato: 1 }) });
    }
    await removeByForce('gone', plane);
    await eventually(async () => expect(await pizzas()).to.have.length(2));
  });

  it('needs only the new key after kubectl has replaced each object with itself', async () => {
    const before = await pizzas();
    await restartWith('b', 'a');
    await plane.kubectlOk(['replace', '-f', '-'], {
      input: await plane.kubectlOk(['get', 'pizzas', '-A', '-o', 'json']),
    });
    await restartWith('b');
    expect(await pizzas()).to.deep.equal(before);
  });

  it('needs only the new key after a StorageVersionMigration has succeeded', async () => {
    const before = await pizzas();
    await restartWith('c', 'b');
    await plane.startControllerManager();
    let attempt = 0;
    // A migration fails for good if it comes before the garbage collector has listed the resource.
    await eventually(
      async () => {
        const name = `pizzas-${attempt}`;
        const spec = { resource: { group: GROUP, version: 'v1beta1', resource: 'pizzas' } };
        await plane.client.request(MIGRATIONS, { body: { metadata: { name }, spec } });
        const { conditions = [] } = (await plane.client.requestOk(`${MIGRATIONS}/${name}`)).status ?? {};
        const holding = conditions.filter(({ status }) => status === 'True').map(({ type }) => type);
        if (holding.includes('Failed')) attempt++;
        expect(holding).to.include('Succeeded');
      },
      { timeoutMs: 120_000 },
    );
    await restartWith('c');
    expect(await pizzas()).to.deep.equal(before);
  });
});
