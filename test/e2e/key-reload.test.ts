import { randomBytes } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { inCheckout } from '../../hack/checkout.js';
import { compile } from '../../hack/compile.js';
import { connectToCluster } from '../../src/apiserver/cluster/connect.js';
import { withKey } from '../../src/apiserver/commands/maintain/rotate-key.js';
import { fingerprintOf } from '../../src/apiserver/storage/encryption/encryption-config.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { Child } from '../../src/testing/programs/child.js';
import { progress } from './support/programs.js';
import { pizza, pizzasIn, topping, TOPPINGS } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

const keyNamed = (name) => ({ name, secret: randomBytes(32).toString('base64') });
const configWith = (...keys) =>
  dump({
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    resources: [{ resources: ['*.*'], providers: [{ aesgcm: { keys } }] }],
  });

describe('a running server, when its encryption configuration changes', () => {
  const scratch = useScratchDirs();
  const [old, fresh] = [keyNamed('old'), keyNamed('fresh')];
  const [SMALL, LARGE] = [`${TOPPINGS}/basil`, `${pizzasIn('default')}/large`];
  let file, server, client;
  const send = (method, path, rest = {}) => client.send({ method, path, timeoutMs: 30_000, ...rest });
  const byLabel = async () =>
    (await send('GET', TOPPINGS, { query: { labelSelector: 'herb=yes' } })).items.map(({ metadata }) => metadata.name);
  const inUse = () => text(client.bytes({ method: 'GET', path: '/readyz', query: { verbose: '' }, timeoutMs: 30_000 }));
  function save(content) {
    writeFileSync(`${file}.new`, content);
    renameSync(`${file}.new`, file);
  }
  async function reload(content) {
    save(content);
    await eventually(async () => expect(await inUse()).to.include(`encryption-config ok: ${fingerprintOf(content)}`));
  }

  before('serve objects under one key', async () => {
    await compile(progress);
    const cwd = scratch();
    file = join(cwd, 'keys.yaml');
    save(configWith(old));
    const args = ['serve', '--standalone', '--secure-port=0', `--encryption-provider-config=${file}`];
    server = new Child([process.execPath, inCheckout('dist/main.js'), ...args], { cwd });
    await eventually(() => expect(server.stderr).to.include('"serving"'));
    client = await connectToCluster(join(cwd, 'apiserver.local.config/certificates/admin.kubeconfig'));
    await send('POST', TOPPINGS, {
      body: { ...topping('basil', 1), metadata: { name: 'basil', labels: { herb: 'yes' } } },
    });
    await send('POST', pizzasIn('default'), {
      body: pizza('large', { basil: 1 }, { annotations: { note: 'x'.repeat(100_000) } }),
    });
  });
  after(async () => {
    client?.close();
    await server?.stop('SIGKILL');
  });

  it('keeps its keys if the file would lock objects away', async () => {
    save(configWith(fresh));
    await eventually(() =>
      expect(server.stderr).to.match(
        /must list the aesgcm key \\"old\\".*cannot reload|cannot reload.*must list the aesgcm key/,
      ),
    );
    expect((await send('GET', SMALL)).spec.cost).to.equal(1);
  });

  it('stores an unchanged object again under a new first key, once, and still finds it by its label', async () => {
    await reload(withKey(configWith(old), fresh, 'first'));
    expect(await byLabel()).to.deep.equal(['basil']);
    for (const path of [SMALL, LARGE]) {
      const versions = [
        await send('GET', path),
        await send('PATCH', path, { body: {} }),
        await send('PATCH', path, { body: {} }),
      ];
      const [before, first, second] = versions.map(({ metadata }) => metadata.resourceVersion);
      expect([first !== before, second]).to.deep.equal([true, first]);
    }
  });

  it('then does without the old key', async () => {
    await reload(configWith(fresh));
    expect(await byLabel()).to.deep.equal(['basil']);
    expect((await send('GET', LARGE)).metadata.annotations.note).to.have.length(100_000);
  });
});
