import { expect } from 'chai';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { inCheckout } from '../../../../hack/checkout.js';
import { compile } from '../../../../hack/compile.js';
import { adminToken } from '../../../../src/apiserver/server/hosts/admin-files.js';
import { HttpsClient } from '../../../../src/testing/control-plane/https-client.js';
import { Child } from '../../../../src/testing/programs/child.js';
import { kites } from '../../../fixtures/crds/kites.js';
import { eventually } from '../../support/index.js';
import { progress } from '../../support/programs.js';
import { useScratchDirs } from '../../support/scratch.js';

const KITES_FILE = inCheckout('test/fixtures/crds/kites.yaml');
const KITES = '/apis/sky.example.com/v1/namespaces/a/kites';

describe('the program with --crd', function () {
  this.timeout(90_000);
  const scratch = useScratchDirs();
  const children = [];
  let dir;
  before(function () {
    this.timeout(0);
    return compile(progress);
  });
  beforeEach(() => (dir = scratch()));
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));

  function run(args, env = {}) {
    const settings = { PATH: process.env.PATH, PIZZA_APISERVER_STORAGE: `level:${dir}/data`, ...env };
    children.push(new Child([process.execPath, inCheckout('dist/main.js'), ...args], { env: settings, cwd: dir }));
    return children.at(-1);
  }
  const STANDALONE = ['serve', '--standalone', '--secure-port=0', '--cert-dir=.'];
  async function serve(args, env = {}) {
    const child = run([...STANDALONE, ...args], env);
    const { port } = await eventually(() => JSON.parse(/^.*"serving".*$/m.exec(child.stderr)[0]));
    const ca = await readFile(join(dir, 'apiserver.crt'), 'utf8');
    return { child, client: new HttpsClient({ port, ca, admin: { token: await adminToken(dir) } }) };
  }
  async function file(name, content) {
    await writeFile(join(dir, name), JSON.stringify(content));
    return name;
  }
  /** It makes Node name each module that it loads. */
  const TRACED = { NODE_DEBUG: 'esm' };
  const loadedBy = ({ stderr }, part) => [
    ...new Set(stderr.match(new RegExp(`(?<=/dist/${part}/)[\\w/-]+(?=\\.js)`, 'g'))),
  ];

  it('serves the CRDs in place of the restaurant, with encryption, audit and metrics', async () => {
    const secret = Buffer.alloc(32, 'k').toString('base64');
    const keys = await file('keys.json', {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'EncryptionConfiguration',
      resources: [
        { resources: ['kites.sky.example.com'], providers: [{ aesgcm: { keys: [{ name: 'k', secret }] } }] },
        { resources: ['reels.sea.example.com'], providers: [{ identity: {} }] },
      ],
    });
    const policy = await file('audit.json', { apiVersion: 'audit.k8s.io/v1', rules: [{ level: 'Metadata' }] });
    const reels = await file(
      'reels.json',
      kites({ group: 'sea.example.com', names: { kind: 'Reel', plural: 'reels' } }),
    );
    const encrypted = `--encryption-provider-config=${keys}`;
    const { child, client } = await serve(
      ['--crd', KITES_FILE, '--crd', reels, encrypted, `--audit-policy-file=${policy}`, '--audit-log-path=audit.log'],
      TRACED,
    );

    const { groups } = await client.requestOk('/apis');
    expect(groups.map(({ name }) => name)).to.deep.equal(['sky.example.com', 'sea.example.com']);
    const body = { apiVersion: 'sky.example.com/v1', kind: 'Kite', metadata: { name: 'one' }, spec: { colour: 'red' } };
    await client.requestOk(KITES, { body });
    expect((await client.request('/metrics')).text).to.contain(
      'apiserver_storage_objects{resource="kites.sky.example.com"} 1',
    );
    await child.stop();
    expect(await readFile(join(dir, 'audit.log'), 'utf8')).to.contain('"resource":"kites"');
    expect(loadedBy(child, 'apiserver/crd')).to.include('read-crds');
    expect(loadedBy(child, 'cel')).to.deep.equal([]);

    const env = { PIZZA_APISERVER_CRD: [KITES_FILE, reels].join(delimiter) };
    const [withKey, without] = [
      await run(['store', 'verify', encrypted], env).ended,
      await run(['store', 'verify'], env).ended,
    ];
    expect(withKey.stdout).to.contain('is sound: 1 object').and.not.contain('does not serve');
    expect(without.stdout).to.contain('cannot be decrypted: "sky.example.com/kites/a/one"');
  });

  it('refuses a bad CRD before it makes a store, in one line', async () => {
    const { code, stderr } = await run([...STANDALONE, '--crd', await file('a:b.json', kites({ scope: 'Global' }))])
      .ended;
    expect(code).to.equal(1);
    expect(stderr).to.equal(
      'error: a:b.json: CustomResourceDefinition.apiextensions.k8s.io "kites.sky.example.com" is invalid: ' +
        'spec.scope: Unsupported value: "Global": supported values: "Cluster", "Namespaced"\n',
    );
    expect(await readdir(dir)).to.deep.equal(['a:b.json']);
  });

  it('loads none of the code for CRDs without the flag', async () => {
    const { child } = await serve([], TRACED);
    expect(loadedBy(child, 'apiserver/crd')).to.deep.equal(['load-crds']);
  });
});
