import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { loadAll } from 'js-yaml';
import { commandLine } from '../../../src/apiserver/commands/command-line.js';
import { webhooksCommand } from '../../../src/apiserver/commands/webhooks.js';
import {
  defineAuthenticationWebhook,
  defineAuthorizationWebhook,
  defineMutatingWebhook,
  defineValidatingWebhook,
  secretFlag,
  StatusError,
  subresourceOf,
} from '../../../src/apiserver/index.js';
import { DEFAULT_OPTIONS } from '../../../src/apiserver/server/options.js';
import { startWebhookServer } from '../../../src/apiserver/server/webhook-server.js';
import { Deployment, Namespace, Node, Pod, ServiceAccount } from '../../../src/core/index.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { certifyCa, certifyClient } from '../../support/certificates.js';
import { failureOf, signal } from '../storage/support/stores.js';

const NAME = 'a.example.com';
const FAILED = 'the webhook failed, and its log has the cause';
const key = secretFlag('--key', 'the key to the database', 'open-sesame');
const apiWith = (...webhooks) => ({ name: 'rules', version: '1', resources: [], webhooks, flags: [key] });

async function run(api, ...args) {
  let printed = '';
  await webhooksCommand(api, { stdout: { write: (text) => (printed += text) } }).parseAsync(args, { from: 'user' });
  return printed;
}

describe('a server of webhooks', () => {
  /** Each test sets what all four do. */
  let hook;
  const call = (...args) => hook(...args);
  const api = apiWith(
    defineMutatingWebhook(Pod, { name: NAME, mutate: call }),
    defineValidatingWebhook(Pod, { name: NAME, validate: call }),
    defineAuthenticationWebhook(call),
    defineAuthorizationWebhook(call),
  );
  let dir, options, server, client, clientOf;
  const logged = [];
  const log = { ...silentLogger, error: ({ err, why }, message) => logged.push(`${message}: ${err?.message ?? why}`) };

  before(async () => {
    dir = await mkdtemp(join(tmpdir(), 'webhooks-'));
    await run(api, 'setup', '--url=https://127.0.0.1:8443', `--dir=${dir}`);
    const [tlsCertFile, tlsPrivateKeyFile, clientCaFile] = ['tls.crt', 'tls.key', 'ca.crt'].map((file) =>
      join(dir, file),
    );
    const place = { bindAddress: '127.0.0.1', securePort: 0 };
    options = { ...DEFAULT_OPTIONS, ...place, tlsCertFile, tlsPrivateKeyFile, clientCaFile };
    server = await startWebhookServer(api, options, { log, signal });
    const [{ users }] = loadAll(await readFile(join(dir, 'authorization.kubeconfig'), 'utf8'));
    const [cert, key] = ['certificate', 'key'].map((part) => atob(users[0].user[`client-${part}-data`]));
    const ca = await readFile(clientCaFile, 'utf8');
    clientOf = ({ port }) => new HttpsClient({ port, ca, admin: { cert, key } });
  });
  after(async () => {
    await server?.close();
    await rm(dir, { recursive: true });
  });
  beforeEach(() => {
    logged.length = 0;
    client = clientOf(server);
  });

  const pod = (spec = {}) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec });
  const ADMISSION = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' };
  const admissionReview = (request) => ({
    ...ADMISSION,
    request: {
      uid: 'u',
      operation: 'CREATE',
      namespace: 'east',
      userInfo: { username: 'ann' },
      object: pod(),
      ...request,
    },
  });
  const admit = (type, body = admissionReview()) => client.request(`/${type}/${NAME}`, { body, as: {} });
  const failure = ({ status, body }) => `${status} ${body.message}`;

  describe('for admission', () => {
    const containers = [{ name: 'a', future: 'HUGE' }, { name: 'b' }];
    const withHugeNumber = JSON.stringify(admissionReview({ object: pod({ containers }) })).replace(
      '"HUGE"',
      '9007199254740993',
    );

    it('patches what the hook changed, and not a field or a number that it cannot know', async () => {
      hook = ({ metadata, spec }) => {
        metadata.labels = { 'example.com/a': 'b' };
        metadata.name = undefined;
        spec.containers.unshift({ name: 'first' });
      };
      expect(JSON.parse(atob((await admit('mutating', withHugeNumber)).body.response.patch))).to.deep.equal([
        { op: 'remove', path: '/metadata/name' },
        { op: 'add', path: '/metadata/labels', value: { 'example.com/a': 'b' } },
        { op: 'add', path: '/spec/containers/0', value: { name: 'first' } },
      ]);
    });

    it('sends no patch for no change', async () => {
      hook = (object) => object;
      expect((await admit('mutating')).body).to.deep.equal({
        ...ADMISSION,
        response: { uid: 'u', allowed: true, warnings: [] },
      });
    });

    it('tells the hook of the write, and gives it the stored object on a delete', async () => {
      let seen;
      hook = (object, { operation, old, namespace, subresource, user, dryRun }) => {
        seen = [object.spec, operation, old.spec, namespace, subresource, user.username, dryRun];
      };
      await admit(
        'validating',
        admissionReview({ operation: 'UPDATE', oldObject: pod({ a: 1 }), subResource: 'status' }),
      );
      expect(seen).to.deep.equal([{}, 'UPDATE', { a: 1 }, 'east', 'status', 'ann', false]);
      await admit(
        'validating',
        admissionReview({ operation: 'DELETE', object: null, oldObject: pod({ a: 1 }), dryRun: true }),
      );
      expect(seen).to.deep.equal([{ a: 1 }, 'DELETE', { a: 1 }, 'east', '', 'ann', true]);
    });

    it("passes on a refusal or a status, with the hook's warnings", async () => {
      for (const [errorOf, expected] of [
        [({ refuse }) => refuse('no'), { code: 403, message: 'pods "p" is forbidden: no' }],
        [() => new StatusError({ code: 429, message: 'busy' }), { code: 429, message: 'busy' }],
      ]) {
        hook = (_, context) => {
          context.warn('mind\r\nthe gap');
          throw errorOf(context);
        };
        const { response } = (await admit('mutating')).body;
        expect(response).to.deep.include({ allowed: false, warnings: ['mind the gap'] });
        expect(response.status).to.include(expected);
      }
    });

    it('denies when a hook makes a refusal and does not throw it, whatever it does next', async () => {
      for (const next of [() => undefined, (refusal) => refusal, () => Promise.reject(new TypeError('a bug'))]) {
        hook = (_, { refuse }) => next(refuse('no'));
        for (const type of ['mutating', 'validating']) {
          const { allowed, status } = (await admit(type)).body.response;
          expect([allowed, status?.message]).to.deep.equal([false, 'pods "p" is forbidden: no']);
        }
      }
    });

    for (const [what, type, faulty, cause] of [
      ['throws', 'validating', () => Promise.reject(new Error('db.internal is down')), 'db.internal is down'],
      ['returns false', 'validating', () => false, 'validate must return a list'],
      ['returns a copy', 'mutating', (object) => ({ ...object }), 'in place'],
      ['returns an error', 'mutating', () => new Error('no'), 'must throw'],
      ['moves a number that was rounded', 'mutating', ({ spec }) => void spec.containers.reverse(), '53 bits'],
    ]) {
      it(`leaves it to the failurePolicy when a hook ${what}`, async () => {
        hook = faulty;
        expect(failure(await admit(type, withHugeNumber))).to.equal(`500 Internal error occurred: ${FAILED}`);
        expect(logged.join()).to.contain(cause);
      });
    }

    it("keeps a secret flag out of the hook's own server error", async () => {
      hook = (_, { flag }) => Promise.reject(new StatusError({ code: 503, message: `${flag(key)} has expired` }));
      expect(failure(await admit('validating'))).to.equal('503 [redacted] has expired');
    });

    it('refuses what is no review of its kind', async () => {
      hook = () => expect.fail();
      const answers = [
        await admit('mutating', '{"token": hunter2'),
        await admit('mutating', { kind: 'Pod' }),
        await admit('mutating', admissionReview({ object: { ...pod(), kind: 'Node' } })),
        await admit('mutating', admissionReview({ operation: 'CONNECT' })),
        await admit('mutating', ' '.repeat(7 * 1024 * 1024 + 1)),
        await client.request(`/mutating/${NAME}`),
      ];
      expect(answers.map(failure)).to.deep.equal([
        '400 cannot read the review: it is not JSON',
        '400 cannot read the review: its kind must be AdmissionReview, in admission.k8s.io/v1 or v1beta1',
        '400 cannot read the review: request.object is not a Pod of v1',
        '400 cannot read the review: request.operation must be CREATE or UPDATE or DELETE',
        '413 Request entity too large: limit is 7340032 (twice --max-object-size, and 1 MiB)',
        '405 the server does not allow this method on the requested resource',
      ]);
    });

    it('takes an update of two objects of the largest size', async () => {
      hook = () => undefined;
      const object = pod({ pad: 'x'.repeat(3 * 1024 * 1024) });
      expect(
        (await admit('mutating', admissionReview({ operation: 'UPDATE', object, oldObject: object }))).status,
      ).to.equal(200);
    });
  });

  const TOKEN = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview' };
  const tokenReview = (spec, as) =>
    client.request('/authentication', { body: { ...TOKEN, spec: { token: 'hunter2', ...spec } }, as });
  const ACCESS = {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    spec: { user: 'ann', nonResourceAttributes: { verb: 'get', path: '/metrics' } },
  };
  const accessReview = (as) => client.request('/authorization', { body: ACCESS, as });

  describe('for authentication', () => {
    it('names the owner, and leaves the token out of the answer', async () => {
      hook = () => ({ username: 'ann', groups: ['a'], password: 'not for the cluster' });
      const status = { authenticated: true, user: { username: 'ann', groups: ['a'], extra: {} } };
      expect((await tokenReview()).body).to.deep.equal({ ...TOKEN, status });
    });

    it('holds a token to its audiences', async () => {
      hook = () => ({ username: 'ann', audiences: ['a', 'b'] });
      const statusFor = async (...audiences) => (await tokenReview({ audiences })).body.status;
      expect(await statusFor('b', 'c')).to.deep.include({ authenticated: true, audiences: ['b'] });
      expect(await statusFor('c')).to.deep.equal({ authenticated: false, error: 'the token is for another audience' });
    });

    it('says no when the hook fails or names nobody, and logs no token', async () => {
      const quoting = (token) => Promise.reject(new Error(`bad ${token}`));
      for (hook of [quoting, () => true, () => ({ username: 'ann', groups: 'admins' })]) {
        expect((await tokenReview()).body.status).to.deep.equal({ authenticated: false, error: FAILED });
      }
      expect(logged.join()).to.contain('bad [redacted]').and.not.contain('hunter2');
    });
  });

  describe('for authorization', () => {
    it('shows the hook a path', async () => {
      let seen;
      hook = ({ user, verb, path, resource }) => void (seen = [user.username, verb, path, resource]);
      expect((await accessReview()).body.status).to.deep.equal({ allowed: false });
      expect(seen).to.deep.equal(['ann', 'get', '/metrics', '']);
    });

    it('denies when the hook fails, gives anything else or never answers', async () => {
      for (hook of [() => Promise.reject(new Error('down')), () => true, () => 'deny', () => new Promise(() => {})]) {
        expect((await accessReview()).body.status).to.include({ allowed: false, denied: true, reason: FAILED });
      }
      expect(logged.at(-1)).to.equal('the authorization webhook failed: it took more than 5 s');
    });
  });

  it('says no to a token and to a request when the hook does not throw its refusal', async () => {
    const refusingAndGiving =
      (answer) =>
      (_, { refuse }) =>
        refuse('no') && answer;
    hook = refusingAndGiving({ username: 'ann' });
    expect((await tokenReview()).body.status).to.deep.equal({ authenticated: false, error: 'no' });
    hook = refusingAndGiving('allow');
    expect((await accessReview()).body.status).to.deep.equal({ allowed: false, denied: true, reason: 'no' });
  });

  it('answers about tokens and access only to the holder of the client certificate', async () => {
    hook = () => expect.fail();
    const namesake = await certifyClient('kube-apiserver', await certifyCa('rules-webhooks-ca'));
    const itself = { cert: await readFile(options.tlsCertFile), key: await readFile(options.tlsPrivateKeyFile) };
    for (const as of [{}, namesake, itself]) {
      expect([(await tokenReview({}, as)).status, (await accessReview(as)).status]).to.deep.equal([401, 401]);
    }
    const { message } = await failureOf(
      startWebhookServer(api, { ...options, clientCaFile: undefined }, { log, signal }),
    );
    expect(message).to.contain('--client-ca-file must be given');
  });

  it('answers that holder and probes while others have taken every seat, and counts the reviews', async () => {
    const small = await startWebhookServer(api, { ...options, maxMutatingRequestsInflight: 1 }, { log, signal });
    client = clientOf(small);
    let release;
    hook = (question) => (question.kind === 'Pod' ? new Promise((resolve) => (release = resolve)) : 'allow');
    try {
      const held = admit('validating');
      await eventually(() => expect(release).to.be.a('function'));
      const replies = [await admit('validating'), await accessReview(), await client.request('/readyz', { as: {} })];
      release();
      expect([...replies, await held].map(({ status }) => status)).to.deep.equal([429, 200, 200, 200]);
      expect((await client.request('/metrics')).text).to.contain(
        'webhook_reviews_total{webhook="/authorization",outcome="allowed"} 1',
      );
    } finally {
      await small.close();
    }
  });

  it("has files that only their owner reads, with no CA's key, and which a second setup leaves alone", async () => {
    const files = await readdir(dir);
    expect(files.sort().join(' ')).to.equal(
      'admission.yaml authentication.kubeconfig authorization.kubeconfig authorization.yaml ca.crt tls.crt tls.key',
    );
    for (const file of files) expect((await stat(join(dir, file))).mode & 0o777).to.equal(0o600);
    const [{ webhooks }] = loadAll(await readFile(join(dir, 'admission.yaml'), 'utf8'));
    const caBundle = btoa(await readFile(options.clientCaFile, 'utf8'));
    expect(webhooks[0].clientConfig).to.deep.equal({ url: `https://127.0.0.1:8443/mutating/${NAME}`, caBundle });
    expect((await failureOf(run(api, 'setup', '--url=https://127.0.0.1', `--dir=${dir}`))).message).to.contain(
      'tls.crt exists',
    );
  });
});

describe('a definition of webhooks', () => {
  const validate = () => undefined;

  it('gives its settings to the configuration, beside the namespaces that it leaves out', async () => {
    const tier = { key: 'tier', operator: 'Exists' };
    const settings = {
      operations: ['DELETE'],
      subresources: ['status'],
      failurePolicy: 'Ignore',
      namespaceSelector: { matchExpressions: [tier] },
    };
    const api = apiWith(defineValidatingWebhook(Namespace, { name: NAME, ...settings, validate }));
    const objects = loadAll(await run(api, 'manifests', '--image=a', '-n', 'shared'));
    expect(objects.map(({ kind }) => kind)).not.to.include('Namespace');
    expect(objects.at(-2)).to.deep.include({ kind: 'MutatingWebhookConfiguration', webhooks: [] });
    const exempt = {
      key: 'kubernetes.io/metadata.name',
      operator: 'NotIn',
      values: ['shared', 'kube-system', 'kube-node-lease'],
    };
    expect(objects.at(-1).webhooks[0]).to.deep.include({
      rules: [
        {
          apiGroups: [''],
          apiVersions: ['v1'],
          resources: ['namespaces', 'namespaces/status'],
          operations: ['DELETE'],
        },
      ],
      failurePolicy: 'Ignore',
      namespaceSelector: { matchExpressions: [exempt, tier] },
    });
  });

  it('is refused where it could not work, or could keep nodes out', async () => {
    expect(() => defineValidatingWebhook(Pod, { name: 'images', validate })).to.throw('its name must have two dots');
    expect(() => defineValidatingWebhook(Node, { name: NAME, validate })).to.throw('it must state a failurePolicy');
    expect(() => defineMutatingWebhook(Pod, { name: NAME, operations: ['DELETE'] })).to.throw('a delete has no object');
    expect(() => defineValidatingWebhook(Pod, { name: NAME, subresources: ['status', 'eviction'], validate })).to.throw(
      'the reviews of pods/eviction hold another kind than Pod',
    );
    const twice = apiWith(defineAuthorizationWebhook(validate), defineAuthorizationWebhook(validate));
    expect((await failureOf(run(twice, 'manifests', '--image=a'))).message).to.contain(
      'two webhooks for /authorization',
    );
  });

  it('asks about a subresource of another kind, under the one operation that it has', async () => {
    const types = [
      [Deployment, 'scale'],
      [Pod, 'eviction'],
      [Pod, 'binding'],
      [ServiceAccount, 'token'],
    ];
    const api = apiWith(
      ...types.map(([parent, name]) =>
        defineValidatingWebhook(subresourceOf(parent, name), { name: `${name}.${NAME}`, validate }),
      ),
    );
    const { webhooks } = loadAll(await run(api, 'manifests', '--image=a')).at(-1);
    expect(webhooks.map(({ rules }) => Object.values(rules[0]).join(' '))).to.deep.equal([
      'apps v1 deployments/scale UPDATE',
      ' v1 pods/eviction CREATE',
      ' v1 pods/binding,bindings CREATE',
      ' v1 serviceaccounts/token CREATE',
    ]);
  });

  it('is refused for a subresource where it would never be called', () => {
    const scaling = (settings) => () =>
      defineValidatingWebhook(subresourceOf(Deployment, 'scale'), { name: NAME, validate, ...settings });
    expect(scaling({ operations: ['CREATE'] })).to.throw('the only operation on scale is UPDATE');
    expect(scaling({ objectSelector: { matchLabels: { a: 'b' } } })).to.throw("lacks the Deployment's labels");
    expect(() => subresourceOf(Pod, 'scale')).to.throw('there is no pods/scale');
    expect(() => subresourceOf(Pod, 'status')).to.throw('use the webhook\'s "subresources"');
  });

  it('has no commands for a store, unless it has resources too', () => {
    const { commands } = commandLine(apiWith(defineAuthorizationWebhook(validate)));
    expect(commands.map((command) => command.name())).to.deep.equal(['webhooks']);
  });
});
