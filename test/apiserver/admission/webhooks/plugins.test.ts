import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import {
  mutatingAdmissionWebhook,
  validatingAdmissionWebhook,
} from '../../../../src/apiserver/admission/webhooks/plugins.js';
import { Namespaces } from '../../../../src/apiserver/cluster/namespaces.js';
import { ApiError } from '../../../../src/client/api-error.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { kinds } from '../../../../src/restaurant/apis/generated/index.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { loopback } from '../../../support/certificates.js';
import { allow, deny, neverAnswer, patch, startWebhookServer } from '../../../support/webhook-server.js';

const EVERYTHING = { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] };
const failureOf = async (work) => {
  try {
    await work();
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
  return 'no failure';
};

// What a real cluster cannot show: configurations that it no longer accepts, and what happens behind the reply.
describe('the webhook plugins', () => {
  let server, plugin, annotations, observed;
  beforeEach(async () => {
    server = await startWebhookServer(loopback);
    [annotations, observed] = [{}, []];
  });
  afterEach(() => {
    plugin.close();
    return server.close();
  });

  async function start(standard, hooks, context = {}) {
    const webhooks = Object.entries(hooks).map(([name, { answer = () => allow(), ...fields }]) => {
      server.answers.set(name, answer);
      const clientConfig = { url: server.urlOf(name), caBundle: Buffer.from(loopback.cert).toString('base64') };
      return {
        name,
        clientConfig,
        rules: [EVERYTHING],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        ...fields,
      };
    });
    const client = {
      send: async () => ({ metadata: { resourceVersion: '1' }, items: [{ metadata: { name: 'hooks' }, webhooks }] }),
      stream: async function* ({ signal }) {
        yield await once(signal, 'abort');
      },
    };
    const observer = { webhookCalled: ({ name, outcome, code }) => observed.push(`${name} ${outcome} ${code}`) };
    plugin = standard.start({ cluster: { client, log: silentLogger }, kinds: [kinds.Pizza], observer, ...context });
    await eventually(() => expect(plugin.hasSynced()).to.equal(true));
  }

  const create = (changes = {}) => ({
    operation: 'CREATE',
    kind: kinds.Pizza,
    version: kinds.Pizza.versions[0],
    namespace: 'east',
    name: 'a',
    subresource: '',
    object: { metadata: { name: 'a' }, spec: { toppings: [{ name: 'tomato', quantity: 1 }] } },
    user: { username: 'ann', groups: [], extra: {} },
    dryRun: false,
    options: {},
    maxObjectBytes: 3 << 20,
    signal: new AbortController().signal,
    annotate: (key, value) => (annotations[key] = value),
    ...changes,
  });
  const hangUp = (_request, response) => response.destroy();

  it('refuse writes while a configuration cannot be read', async () => {
    await start(validatingAdmissionWebhook, { odd: { objectSelector: { matchExpressions: [{ operator: 'Near' }] } } });
    expect(await failureOf(() => plugin.validate(create()))).to.equal(
      '500 Internal error occurred: cannot read the webhook configuration "hooks": "Near" is not a valid label selector operator',
    );
  });

  it('do nothing for webhooks that name none of our kinds, not even read them', async () => {
    const objectSelector = { matchExpressions: [{ operator: 'Near' }] };
    const others = {
      pods: { rules: [{ ...EVERYTHING, resources: ['pods', 'pods/*'] }], objectSelector },
      apps: { rules: [{ ...EVERYTHING, apiGroups: ['apps'] }] },
      idle: { rules: [] },
    };
    await start(validatingAdmissionWebhook, others);
    // Not a promise, and not a look at the request.
    expect(plugin.validate(null)).to.equal(undefined);
  });

  it("call those from files before the cluster's, and count every webhook in an annotation's index", async () => {
    server.answers.set('filed', () => allow());
    const clientConfig = { url: server.urlOf('filed'), caBundle: btoa(loopback.cert) };
    const webhooks = [{ name: 'filed', clientConfig, rules: [EVERYTHING], admissionReviewVersions: ['v1'] }];
    const manifests = {
      objects: () => [{ metadata: { name: 'z.static.k8s.io' }, webhooks }],
      onReload: () => () => null,
    };
    const configuration = { manifestsOf: () => manifests, loginsOf: () => undefined };
    await start(mutatingAdmissionWebhook, { idle: { rules: [] }, listed: {} }, { configuration });
    await plugin.mutate(create());
    expect(
      Object.entries(annotations).map(([key, value]) => [key.split('/')[1], JSON.parse(value).webhook]),
    ).to.deep.equal([
      ['round_0_index_0', 'filed'],
      ['round_0_index_2', 'listed'],
    ]);
  });

  it('refuse a write whose namespace this server may not read, even if the webhook may fail open', async () => {
    const namespaces = new Namespaces({
      client: { send: () => Promise.reject(new ApiError(403, '')) },
      log: silentLogger,
    });
    const hook = { failurePolicy: 'Ignore', namespaceSelector: { matchLabels: { a: 'b' } } };
    await start(validatingAdmissionWebhook, { hook }, { namespaces });
    const failure = await failureOf(() => plugin.validate(create()));
    namespaces.close();
    expect(failure).to.equal('503 cannot look up the namespace east: the cluster answered 403');
  });

  it('refuse a write over a condition that only this server cannot evaluate, even if the webhook may fail open', async () => {
    const ignoring = (expression) => ({
      hook: { failurePolicy: 'Ignore', matchConditions: [{ name: 'a', expression }] },
    });
    const namespaces = { get: async () => ({ object: {} }) };
    await start(validatingAdmissionWebhook, ignoring('object.absent'), { namespaces });
    expect(await failureOf(() => plugin.validate(create()))).to.equal('no failure');
    plugin.close();
    await start(validatingAdmissionWebhook, ignoring('newerFunction(1)'), { namespaces });
    expect(await failureOf(() => plugin.validate(create()))).to.match(/^403 .*newerFunction/);
    expect(server.calls).to.deep.equal([]);
  });

  it('refuse a patch that is past a limit of this server, even if the webhook may fail open', async () => {
    const text = '[{"op":"add","path":"/x","value":9007199254740993}]';
    const answer = () => allow({ patchType: 'JSONPatch', patch: btoa(text) });
    await start(mutatingAdmissionWebhook, { exact: { answer, failurePolicy: 'Ignore' } });
    expect(await failureOf(() => plugin.mutate(create()))).to.match(/^500 .*too large to be kept exactly$/);
  });

  it('stop unpacking a reply at 16 MiB', async () => {
    const packed = gzipSync(Buffer.alloc(17 << 20));
    const answer = (_request, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed);
    await start(validatingAdmissionWebhook, { packed: { answer } });
    expect(await failureOf(() => plugin.validate(create()))).to.contain('the reply has more than 16777216 bytes');
  });

  it('refuse a dry run that would have side effects, without calling', async () => {
    await start(validatingAdmissionWebhook, { old: { sideEffects: 'Some', failurePolicy: 'Ignore' } });
    expect(await failureOf(() => plugin.validate(create({ dryRun: true })))).to.equal(
      '400 admission webhook "old" does not support dry run',
    );
    expect(server.calls).to.deep.equal([]);
  });

  it('record each mutating call for the audit log and the metrics', async () => {
    await start(mutatingAdmissionWebhook, {
      down: { answer: hangUp, failurePolicy: 'Ignore' },
      label: {
        answer: () => ({
          ...patch({ op: 'add', path: '/metadata/labels', value: { a: 'b' } }),
          auditAnnotations: { why: 'tidy', 'not a key': 'x' },
        }),
      },
    });
    const request = create();
    expect((await plugin.mutate(request)).metadata.labels).to.deep.equal({ a: 'b' });
    expect(request.object.metadata).to.deep.equal({ name: 'a' });
    expect(annotations).to.deep.equal({
      'failed-open.mutation.webhook.admission.k8s.io/round_0_index_0': 'down',
      'mutation.webhook.admission.k8s.io/round_0_index_0': '{"configuration":"hooks","webhook":"down","mutated":false}',
      'mutation.webhook.admission.k8s.io/round_0_index_1': '{"configuration":"hooks","webhook":"label","mutated":true}',
      'patch.webhook.admission.k8s.io/round_0_index_1':
        '{"configuration":"hooks","webhook":"label","patch":[{"op":"add","path":"/metadata/labels","value":{"a":"b"}}],"patchType":"JSONPatch"}',
      'label/why': 'tidy',
    });
    expect(observed).to.deep.equal(['down failed-open 503', 'label allowed 200']);
  });

  it('record each validating call for the audit log and the metrics', async () => {
    await start(validatingAdmissionWebhook, {
      strict: { answer: () => deny({ code: 403, message: 'no' }) },
      down: { answer: hangUp, failurePolicy: 'Ignore' },
    });
    expect(await failureOf(() => plugin.validate(create()))).to.equal(
      '403 admission webhook "strict" denied the request: no',
    );
    expect(annotations).to.deep.equal({ 'failed-open.validating.webhook.admission.k8s.io/round_0_index_1': 'down' });
    expect(observed).to.have.members(['strict denied 403', 'down failed-open 503']);
  });

  it('follow no redirect that would send the object in the clear', async () => {
    const location = server.urlOf('hook').replace('https:', 'http:');
    const answer = (_request, response) => void response.writeHead(307, { location }).end();
    await start(validatingAdmissionWebhook, { hook: { answer, failurePolicy: 'Ignore' } });
    expect(await failureOf(() => plugin.validate(create()))).to.match(
      /^500 .*: redirected to a URL that is not https:\/\/$/,
    );
  });

  it('keep a connection, and take a new one if the webhook closes it on the next call', async () => {
    const answer = (request, response) => (server.calls.length === 2 ? hangUp(request, response) : allow());
    await start(validatingAdmissionWebhook, { hook: { answer } });
    await plugin.validate(create());
    await plugin.validate(create());
    const [first] = server.calls;
    expect(server.calls.map(({ socket }) => socket === first.socket)).to.deep.equal([true, true, false]);
  });

  it('hang up on an abandoned request, and do not take that for a failure to ignore', async () => {
    await start(validatingAdmissionWebhook, {
      slow: { answer: neverAnswer, failurePolicy: 'Ignore', timeoutSeconds: 30 },
    });
    const abandon = new AbortController();
    const failure = failureOf(() => plugin.validate(create({ signal: abandon.signal })));
    await eventually(() => expect(server.calls).to.have.length(1));
    abandon.abort(new Error('the client left'));
    expect(await failure).to.contain('the client left');
    await eventually(() => expect(server.calls[0].socket.destroyed).to.equal(true));
  });

  it('stop reading a reply at 16 MiB', async () => {
    await start(validatingAdmissionWebhook, {
      wordy: { answer: (_request, response) => response.end(Buffer.alloc(17 << 20)), failurePolicy: 'Ignore' },
    });
    expect(await failureOf(() => plugin.validate(create()))).to.contain('the reply has more than 16777216 bytes');
  });

  it('read a longer reply about a kind with a higher size limit, up to twice that limit', async () => {
    const padded = (mebibytes) => ({ answer: () => allow({ padding: 'x'.repeat(mebibytes << 20) }) });
    await start(validatingAdmissionWebhook, { wordy: padded(17) });
    expect(await failureOf(() => plugin.validate(create({ maxObjectBytes: 9 << 20 })))).to.equal('no failure');
    server.answers.set('wordy', padded(19).answer);
    expect(await failureOf(() => plugin.validate(create({ maxObjectBytes: 9 << 20 })))).to.contain(
      'the reply has more',
    );
  });

  it("refuse an object that has no form in a webhook's version, even if the webhook may fail open", async () => {
    const rules = [{ ...EVERYTHING, apiVersions: ['v1alpha1'] }];
    await start(mutatingAdmissionWebhook, { alpha: { rules, failurePolicy: 'Ignore' } });
    const object = { metadata: { name: 'a' }, spec: { toppings: [{ name: 'tomato', quantity: 1e9 }] } };
    expect(await plugin.mutate(create({ object })).catch(({ name }) => name)).to.equal('ConversionRefused');
  });
});
