import { expect } from 'chai';
import { allow, deny, neverAnswer, patch } from '../../support/webhook-server.js';
import { Authority, eventually, plane } from '../support/index.js';
import { GROUP, mergePatch } from '../support/restaurant.js';
import { base64, rule, useScenes } from './webhooks-support.js';

const refuse = () => deny({ message: 'no' });
const deniedBy = (name) => `400 admission webhook "${name}.example.com" denied the request: no`;
const failed = (name) => `500 InternalError Internal error occurred: failed calling webhook "${name}.example.com": `;
const annotate = (key) => () => patch({ op: 'add', path: `/metadata/annotations/${key}`, value: 'yes' });

/** Each webhook sees only the pizzas that are labelled with its name. */
const byLabel = (hooks) =>
  Object.fromEntries(Object.entries(hooks).map(([hook, fields]) => [hook, { ...fields, labels: { hook } }]));
const createFor = (pizzas, hook) => pizzas.create(hook, undefined, { labels: { hook } });

describe('admission webhooks, for a pizza and its twin alike', () => {
  const open = useScenes();

  it('follow the operations, subresources and scope of their rules', async () => {
    const scene = await open();
    const { pizzas } = scene;
    await scene.install('Validating', {
      deletes: { answer: refuse, rules: [rule({ operations: ['DELETE'] })] },
      status: { answer: refuse, rules: [rule({ resources: ['pizzas/status'], scope: 'Namespaced' })] },
      cluster: { answer: refuse, rules: [rule({ scope: 'Cluster' })] },
    });
    expect(await scene.verdict(pizzas.create('a'))).to.equal('201');
    expect(await scene.verdict(pizzas.mergePatch('a', { metadata: { labels: { a: 'b' } } }))).to.equal('200');
    expect(await scene.verdict(pizzas.mergePatch('a/status', { status: { cost: 1 } }))).to.equal(deniedBy('status'));
    expect(await scene.verdict(pizzas.delete('a'))).to.equal(deniedBy('deletes'));
    expect(await scene.verdict(pizzas.delete(''))).to.equal(deniedBy('deletes'));
  });

  it("select by the old or the new object's labels, and by the namespace's", async () => {
    const scene = await open();
    const { pizzas, session } = scene;
    await session.ok(pizzas.create('old', undefined, { labels: { hot: 'yes' } }));
    await scene.install('Validating', {
      object: { answer: refuse, labels: { hot: 'yes' } },
      namespace: { answer: refuse, namespaceLabels: { closed: 'yes' } },
    });
    expect(await scene.verdict(pizzas.create('a'))).to.equal('201');
    for (const [name, hot] of Object.entries({ a: 'yes', old: null })) {
      expect(await scene.verdict(pizzas.mergePatch(name, { metadata: { labels: { hot } } }))).to.equal(
        deniedBy('object'),
      );
    }
    await mergePatch(`/api/v1/namespaces/${session.namespace}`, { metadata: { labels: { closed: 'yes' } } });
    const dryCreate = pizzas.post(pizzas.object('b'), 'dryRun=All');
    await eventually(async () => expect(await scene.verdict(dryCreate)).to.equal(deniedBy('namespace')));
  });

  it('see and patch the version that they ask for, unless their match is exact', async () => {
    const scene = await open();
    const { pizzas, alphaPizzas, session } = scene;
    const rules = [rule({ apiVersions: ['v1alpha1'] })];
    await scene.install('Mutating', {
      exact: { answer: refuse, rules, matchPolicy: 'Exact' },
      alpha: { answer: () => patch({ op: 'add', path: '/spec/toppings/-', value: 'tomato' }), rules },
    });
    const { spec } = await session.ok(pizzas.create('a', { toppings: [{ name: 'tomato', quantity: 2 }] }));
    expect(spec.toppings).to.deep.equal([{ name: 'tomato', quantity: 3 }]);
    expect(
      scene.calls(({ request }) => [request.kind.version, request.requestKind.version, request.object.spec]),
    ).to.deep.equal([['v1alpha1', 'v1beta1', { toppings: ['tomato', 'tomato'] }]]);
    expect(await scene.verdict(alphaPizzas.create('b'))).to.equal(deniedBy('exact'));
  });

  it('see and patch what a write then discards', async () => {
    const scene = await open();
    const { pizzas, session } = scene;
    const onStatus = [rule({ resources: ['pizzas/status'], apiVersions: ['v1alpha1'] })];
    await scene.install('Mutating', {
      tidy: { answer: () => patch({ op: 'remove', path: '/status' }) },
      status: { answer: () => patch({ op: 'remove', path: '/spec' }), rules: onStatus, labels: { sent: 'yes' } },
      after: { rules: [rule({ resources: ['pizzas', 'pizzas/status'] })] },
    });
    await session.ok(pizzas.post({ ...pizzas.object('a'), status: { cost: 7 } }));
    const sent = {
      metadata: { labels: { sent: 'yes' } },
      spec: { toppings: [{ name: 'salami' }] },
      status: { cost: 2 },
    };
    expect(await scene.verdict(pizzas.mergePatch('a/status', sent))).to.equal('200');
    // Only this server gives a new pizza a cost, so the two differ in who owns the status.
    const { metadata, spec, status } = (await session.ours.send(pizzas.get('a'))).body;
    expect([metadata.labels, spec.toppings[0].name, status.cost]).to.deep.equal([undefined, 'tomato', 2]);
    expect(scene.calls(({ name, request: { object } }) => [name, object.status?.cost ?? 'none'])).to.deep.equal([
      ['tidy', 7],
      ['after', 'none'],
      ['status', 2],
      ['after', 2],
    ]);
    expect(scene.calls(({ name, request }) => name === 'status' && request.object.spec)[2]).to.deep.equal({
      toppings: ['salami'],
    });
  });

  it('are told the same about each write, in the review version that they prefer', async () => {
    const scene = await open();
    const { pizzas, session } = scene;
    await scene.install('Validating', { spy: { admissionReviewVersions: ['v9', 'v1beta1', 'v1'], timeoutSeconds: 7 } });
    await session.ok(pizzas.post(pizzas.object('a'), 'fieldValidation=Strict'));
    await session.ok(pizzas.mergePatch('a', { metadata: { labels: { a: 'b' } } }, 'fieldManager=cook&dryRun=All'));
    await session.ok(pizzas.delete('a', { propagationPolicy: 'Background' }));
    const calls = scene.calls(
      ({ apiVersion, search, request: { uid: _uid, object, oldObject, userInfo, ...rest } }) => ({
        ...rest,
        apiVersion,
        search,
        user: [userInfo.username, userInfo.groups],
        names: [object && object.metadata.name, oldObject && oldObject.metadata.name],
      }),
    );
    expect(
      calls.map(({ operation, options, dryRun, names }) => [operation, options.kind, dryRun, ...names]),
    ).to.deep.equal([
      ['CREATE', 'CreateOptions', false, 'a', null],
      ['UPDATE', 'UpdateOptions', true, 'a', 'a'],
      ['DELETE', 'DeleteOptions', false, null, 'a'],
    ]);
    expect(calls[0]).to.include({ apiVersion: 'admission.k8s.io/v1beta1', search: '?timeout=7s' });
  });

  it('obey their match conditions, and their failure policy when one cannot be evaluated', async () => {
    const scene = await open();
    const { pizzas } = scene;
    const when = (expression) => ({ answer: refuse, matchConditions: [{ name: 'condition', expression }] });
    await scene.install('Validating', {
      named: when('object.metadata.name == "bad"'),
      ...byLabel({ closed: when('object.nope == 1'), open: { ...when('object.nope == 1'), failurePolicy: 'Ignore' } }),
    });
    expect(await scene.verdict(pizzas.create('good'))).to.equal('201');
    expect(await scene.verdict(pizzas.create('bad'))).to.equal(deniedBy('named'));
    expect(await scene.verdict(createFor(pizzas, 'open'))).to.equal('201');
    const { body } = await scene.session.send(createFor(pizzas, 'closed'));
    expect(body.message).to.contain(
      `pizzas.${GROUP} "closed" is forbidden: expression 'object.nope == 1' resulted in error`,
    );
  });

  it('refuse a write when a call fails, unless the failure policy is Ignore', async () => {
    const scene = await open();
    const { pizzas, server, session } = scene;
    const stranger = { url: server.urlOf('untrusted'), caBundle: base64((await Authority.create('other')).cert) };
    const faults = {
      slow: { answer: neverAnswer, timeoutSeconds: 1 },
      crashed: {
        answer: (_request, response) => response.writeHead(500, { 'content-type': 'text/plain' }).end('oops'),
      },
      empty: { answer: (_request, response) => response.end('{}') },
      patching: { answer: annotate('a') },
      mistaken: { answer: () => allow({ uid: 'other' }) },
      untrusted: { clientConfig: stranger },
    };
    const ignored = Object.entries(faults).map(([name, fields]) => [
      `${name}-ok`,
      { ...fields, failurePolicy: 'Ignore' },
    ]);
    await scene.install('Validating', byLabel({ ...faults, ...Object.fromEntries(ignored) }));

    for (const [name] of ignored) expect(await scene.verdict(createFor(pizzas, name)), name).to.equal('201');
    const alike = {
      crashed: 'failed to call webhook: an error on the server ("oops") has prevented the request from succeeding',
      empty: 'received invalid webhook response: webhook response was absent',
      patching: 'received invalid webhook response: validating webhook may not return response.patch',
    };
    for (const [name, why] of Object.entries(alike)) {
      expect(await scene.verdict(createFor(pizzas, name))).to.equal(failed(name) + why);
    }
    const ours = {
      slow: `failed to call webhook: Post "${server.urlOf('slow')}?timeout=1s": context deadline exceeded`,
      mistaken: 'received invalid webhook response: expected response.uid=',
      untrusted: 'certificate',
    };
    for (const [name, why] of Object.entries(ours)) {
      const { code, body } = await session.send(createFor(pizzas, name));
      expect(`${code} ${body.reason} ${body.message}`).to.contain(failed(name)).and.contain(why);
    }
  });

  it('are called again where they redirect to, and after their Retry-After, so that Ignore does not skip them', async () => {
    const scene = await open();
    const asked = new Set();
    const reply = (code, headers) => (_request, response) => void response.writeHead(code, headers).end();
    const busyOnce = (code) => (request, response) => {
      if (asked.has(request.uid)) return refuse();
      asked.add(request.uid);
      return reply(code, { 'retry-after': '1' })(request, response);
    };
    scene.server.answers.set('elsewhere', refuse);
    const answers = {
      temporary: reply(307, { location: '/elsewhere' }),
      permanent: reply(308, { location: scene.server.urlOf('elsewhere') }),
      throttled: busyOnce(429),
      starting: busyOnce(503),
    };
    const hooks = Object.entries(answers).map(([hook, answer]) => [hook, { answer, failurePolicy: 'Ignore' }]);
    await scene.install('Validating', byLabel(Object.fromEntries(hooks)));
    for (const hook of Object.keys(answers)) {
      expect(await scene.verdict(createFor(scene.pizzas, hook))).to.equal(deniedBy(hook));
    }
  });

  it('are given up on when they redirect in a circle or stay busy', async () => {
    const scene = await open();
    const failing = (code, headers) => ({
      answer: (_request, response) => void response.writeHead(code, headers).end(),
      failurePolicy: 'Ignore',
    });
    const hooks = {
      circle: failing(307, { location: '/circle' }),
      busy: failing(429, { 'retry-after': '0' }),
      late: { ...failing(503, { 'retry-after': '3600' }), timeoutSeconds: 1 },
    };
    await scene.install('Validating', byLabel(hooks));
    for (const hook of Object.keys(hooks)) expect(await scene.verdict(createFor(scene.pizzas, hook))).to.equal('201');
    expect(scene.calls(({ name }) => name)).to.deep.equal([
      ...Array(10).fill('circle'),
      ...Array(11).fill('busy'),
      'late',
    ]);
  });

  it('pass on their warnings, and the code, reason and details of a denial', async () => {
    const scene = await open();
    const { pizzas, session } = scene;
    const details = { causes: [{ reason: 'FieldValueInvalid', field: 'spec', message: 'bland' }] };
    await scene.install('Validating', {
      warner: { answer: () => allow({ warnings: ['mind the oven'] }) },
      ...byLabel({
        detailed: { answer: () => deny({ code: 422, reason: 'Invalid', details }) },
        silent: { answer: () => deny({ code: 200 }) },
      }),
    });
    const warnings = ['299 - "mind the oven"'];
    expect(await session.send(pizzas.create('a'))).to.deep.include({ code: 201, warnings });
    const refused = await session.send(createFor(pizzas, 'detailed'));
    expect(refused).to.deep.include({ code: 422, warnings });
    const message = 'admission webhook "detailed.example.com" denied the request: Invalid';
    expect(refused.body).to.deep.include({ reason: 'Invalid', message, details });
    expect((await session.send(createFor(pizzas, 'silent'))).body).to.include({
      code: 400,
      message: 'admission webhook "silent.example.com" denied the request without explanation',
    });
  });

  it('mutate in the order of their configurations, once more where they ask to, and before any validates', async () => {
    const scene = await open();
    const again = { reinvocationPolicy: 'IfNeeded' };
    await scene.install('Validating', { judge: {} });
    await scene.install('Mutating', { third: { answer: annotate('third'), ...again } }, 'b');
    await scene.install('Mutating', { first: { answer: annotate('first'), ...again }, second: {} }, 'a');
    await scene.session.ok(scene.pizzas.create('a', undefined, { annotations: { own: 'yes' } }));
    const seen = ({ name, request }) => `${name}: ${Object.keys(request.object.metadata.annotations).sort().join()}`;
    expect(scene.calls(seen)).to.deep.equal([
      'first: own',
      'second: first,own',
      'third: first,own',
      'first: first,own,third',
      'judge: first,own,third',
    ]);
  });

  it('have their patches defaulted, pruned and validated', async () => {
    const scene = await open();
    const { pizzas, session } = scene;
    const adding = (path, value) => ({ answer: () => patch({ op: 'add', path, value }) });
    await scene.install(
      'Mutating',
      byLabel({
        salami: adding('/spec/toppings/-', { name: 'salami', unknown: true }),
        greedy: adding('/spec/toppings/0/quantity', 101),
        nameless: adding('/spec/toppings/-', {}),
        misplaced: { ...adding('/no/such/path', 1), failurePolicy: 'Ignore' },
        owners: adding('/metadata/managedFields/0/operation', 'Steal'),
      }),
    );
    expect((await session.ok(createFor(pizzas, 'salami'))).spec.toppings[1]).to.deep.equal({
      name: 'salami',
      quantity: 1,
    });
    for (const [name, code] of Object.entries({ greedy: 422, nameless: 422, misplaced: 500 })) {
      expect(await session.send(createFor(pizzas, name)), name).to.include({ code });
    }
    expect(await scene.verdict(pizzas.delete('salami'))).to.equal(
      '500 InternalError Internal error occurred: admission webhook "salami.example.com" attempted to modify the object, which is not supported for this operation',
    );
    for (const side of [session.ours, session.twin]) {
      const { body, warnings } = await side.send(createFor(pizzas, 'owners'));
      expect(body.metadata.managedFields[0].operation).to.equal('Update');
      expect(warnings.join()).to.contain('.metadata.managedFields was in an invalid state after admission');
    }
  });

  it('validate in parallel', async () => {
    const scene = await open();
    const hasCalled = (hook, group) =>
      scene.server.calls.some(({ name, request }) => name === hook && request.kind.group === group);
    const waitingFor = (other) => ({
      answer: ({ kind }) => eventually(() => expect(hasCalled(other, kind.group)).to.equal(true)).then(() => allow()),
    });
    await scene.install('Validating', { left: waitingFor('right'), right: waitingFor('left') });
    expect(await scene.verdict(scene.pizzas.create('a'))).to.equal('201');
  });

  it('are reached through a Service, whose name their certificate must bear', async () => {
    const scene = await open();
    const { pizzas, server, session, caBundle } = scene;
    const body = { metadata: { name: 'webhooks' }, spec: { type: 'ExternalName', externalName: 'localhost' } };
    for (const namespace of ['default', session.namespace]) {
      await plane.client.requestOk(`/api/v1/namespaces/${namespace}/services`, { body });
    }
    const through = (namespace, name) => ({
      answer: refuse,
      clientConfig: { caBundle, service: { namespace, name, port: server.port, path: '/served' } },
    });
    await scene.install(
      'Validating',
      byLabel({
        served: through('default', 'webhooks'),
        misnamed: through(session.namespace, 'webhooks'),
        missing: through('default', 'nobody'),
      }),
    );
    await eventually(async () => expect(await scene.verdict(createFor(pizzas, 'served'))).to.equal(deniedBy('served')));
    expect((await session.send(createFor(pizzas, 'misnamed'))).body.message).to.contain("does not match certificate's");
    expect(await scene.verdict(createFor(pizzas, 'missing'))).to.equal(
      `${failed('missing')}failed to call webhook: Post "https://nobody.default.svc:${server.port}/served?timeout=10s": service "nobody" not found`,
    );
    await plane.client.requestOk('/api/v1/namespaces/default/services/webhooks', { method: 'DELETE' });
  });
});
