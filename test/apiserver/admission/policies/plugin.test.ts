import { expect } from 'chai';
import { validatingAdmissionPolicy } from '../../../../src/apiserver/admission/policies/plugin.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { kind, write } from '../cel/write.js';
import { API, listOf, named, policyLists, rule, useAdmission } from './rule-cluster.js';

const CORE = { '/api/v1': { resources: [{ name: 'configmaps', kind: 'ConfigMap', namespaced: true }] } };
const configMapsIn = (namespace) => `/api/v1/namespaces/${namespace}/configmaps`;
const CONFIG_MAPS = configMapsIn('shop');
const limit = (value, name = 'limits') => named(name, { data: { limit: value } });
const limited = (paramRef = { name: 'limits' }) => ({
  failurePolicy: 'Ignore',
  paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
  validations: [{ expression: 'false', messageExpression: '"limit " + params.data.limit' }],
  binding: { paramRef },
});

describe('the ValidatingAdmissionPolicy plugin', () => {
  const open = useAdmission();
  let cluster;
  async function startAll(specs, more = {}) {
    cluster = open([validatingAdmissionPolicy], [kind], { ...policyLists('validating', specs), ...more });
    await cluster.untilSynced();
    return cluster;
  }
  const start = (spec, more = {}) => startAll({ p: spec }, more);
  const outcome = async (request = write()) =>
    Promise.resolve(cluster.admission.plugins[0].validate({ ...request, refuse: (why) => new Error(why) })).then(
      () => 'admitted',
      (error) => error.message.replace(/.*denied request: /, ''),
    );

  it('denies when it cannot read a policy, even if failures are ignored', async () => {
    await start({ failurePolicy: 'Ignore', validations: 'none' });
    expect(await outcome()).to.equal('failed to configure policy: validations is not a list');
  });

  it('denies when it does not know an action', async () => {
    await start({ binding: { validationActions: ['Shout'] } });
    expect(await outcome()).to.equal('failed to configure binding: "Shout" is not a known validation action');
  });

  for (const validationActions of [['Deny'], ['Audit']]) {
    it(`denies what it cannot compile under ${validationActions}, even if failures are ignored`, async () => {
      const validations = [{ expression: 'isFromTheFuture("a")' }];
      const { observed } = await start({ failurePolicy: 'Ignore', validations, binding: { validationActions } });
      expect(await outcome()).to.include('isFromTheFuture');
      expect(observed).to.include('deny compile_error');
    });
  }

  it('denies a match condition that it cannot compile, even if failures are ignored', async () => {
    await start({ failurePolicy: 'Ignore', matchConditions: [{ expression: 'isFromTheFuture("a")' }] });
    expect(await outcome()).to.include('isFromTheFuture');
  });

  it("admits, and counts the error, when the expression's own failure is ignored", async () => {
    const { observed } = await start({ failurePolicy: 'Ignore', validations: [{ expression: 'object.missing' }] });
    expect(await outcome()).to.equal('admitted');
    expect(observed).to.deep.equal(['allow invalid_error']);
  });

  it('does nothing on a write for policies that name other kinds, even unreadable ones', async () => {
    const other = { rules: [rule({ apiGroups: ['apps'] })], validations: 'none' };
    await startAll(Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`p${index}`, other])));
    const untouchable = new Proxy({}, { get: () => expect.fail('the request was read') });
    expect(cluster.admission.plugins[0].validate(untouchable)).to.equal(undefined);
  });

  it('lets a variable ask the authorizer', async () => {
    await start({
      variables: [{ name: 'may', expression: 'authorizer.requestResource.check("get").allowed()' }],
      validations: [{ expression: 'variables.may', message: 'may not' }],
    });
    expect(await outcome()).to.equal('admitted');
    expect(await outcome({ ...write(), user: { username: 'guest', groups: [], extra: {} } })).to.equal('may not');
  });

  it('annotates the audit event with every failure and with each value that is not null', async () => {
    const binding = { validationActions: ['Audit'] };
    await startAll({
      p: {
        validations: [{ expression: 'true' }, { expression: 'false', message: 'first' }],
        auditAnnotations: [
          { key: 'name', valueExpression: 'string(object.metadata.name)' },
          { key: 'nothing', valueExpression: 'null' },
        ],
        binding,
      },
      q: { validations: [{ expression: 'false', message: 'second' }], binding },
    });
    const request = write();
    expect(await outcome(request)).to.equal('admitted');
    expect(request.annotations).to.deep.equal({
      'p/name': 'table',
      'validation.policy.admission.k8s.io/validation_failure':
        '[{"message":"first","policy":"p","binding":"p","expressionIndex":1,"validationActions":["Audit"]},' +
        '{"message":"second","policy":"q","binding":"q","expressionIndex":0,"validationActions":["Audit"]}]',
    });
  });

  it('lists at most 50 failures in the audit event', async () => {
    await start({ validations: Array(60).fill({ expression: 'false' }), binding: { validationActions: ['Audit'] } });
    const request = write();
    await outcome(request);
    expect(JSON.parse(Object.values(request.annotations)[0])).to.have.length(50);
  });

  describe('with params', () => {
    const untilWatched = (count, path = CONFIG_MAPS) =>
      eventually(() => expect(cluster.watches.listenerCount(path)).to.equal(count));

    const selections = {
      'a name': [{ name: 'a,b' }, { fieldSelector: 'metadata.name=a\\,b' }],
      'a selector': [
        {
          selector: {
            matchLabels: { a: 'b' },
            matchExpressions: [
              { key: 'c', operator: 'NotIn', values: ['d', 'e'] },
              { key: 'f', operator: 'Exists' },
              { key: 'g', operator: 'DoesNotExist' },
            ],
          },
        },
        { labelSelector: 'a in (b),c notin (d,e),f,!g' },
      ],
    };
    for (const [title, [paramRef, selectors]] of Object.entries(selections)) {
      it(`asks the cluster only for what ${title} selects in the write's namespace`, async () => {
        const queries = [];
        const { calls } = await start(limited(paramRef), {
          ...CORE,
          [CONFIG_MAPS]: ({ limit: _, ...query }) => (queries.push(query), listOf(limit('1'))),
        });
        expect(await outcome()).to.equal('limit 1');
        await untilWatched(1);
        expect(calls.filter((path) => path.endsWith('configmaps'))).to.deep.equal([CONFIG_MAPS, CONFIG_MAPS]);
        expect(queries).to.deep.equal([selectors, selectors]);
      });
    }

    it('takes later values from a watch, until the last binding goes', async () => {
      const { watches, calls } = await start(limited(), { ...CORE, [CONFIG_MAPS]: listOf(limit('1')) });
      await outcome();
      await untilWatched(1);
      calls.length = 0;
      watches.emit(CONFIG_MAPS, {
        type: 'MODIFIED',
        object: { ...limit('2'), metadata: { name: 'limits', resourceVersion: '2' } },
      });
      await eventually(async () => expect(await outcome()).to.equal('limit 2'));
      expect(calls).to.deep.equal([]);
      watches.emit(`${API}/v1/validatingadmissionpolicybindings`, { type: 'DELETED', object: named('p') });
      await untilWatched(0);
    });

    it('finds a param that the watch has not told of yet', async () => {
      const { answers } = await start(limited(), { ...CORE, [CONFIG_MAPS]: listOf() });
      expect(await outcome()).to.equal('admitted');
      await untilWatched(1);
      answers[CONFIG_MAPS] = listOf(limit('3'));
      expect(await outcome()).to.equal('limit 3');
    });

    it('watches 32 selections, and reads the others for each write', async () => {
      const namespaces = Array.from({ length: 40 }, (_, index) => `n${index}`);
      const lists = Object.fromEntries(namespaces.map((name) => [configMapsIn(name), listOf(limit(name))]));
      const { watches } = await start(limited(), { ...CORE, ...lists });
      for (const namespace of namespaces)
        expect(await outcome({ ...write(), namespace })).to.equal(`limit ${namespace}`);
      await untilWatched(1, configMapsIn('n31'));
      expect(watches.eventNames().filter((path) => String(path).endsWith('configmaps'))).to.have.length(32);
    });

    it('lets go of a selection that outgrows its bound, and then denies', async () => {
      const { watches, answers } = await start(limited({ selector: {} }), { ...CORE, [CONFIG_MAPS]: listOf() });
      await outcome();
      await untilWatched(1);
      const huge = limit('9'.repeat(17 << 20));
      answers[CONFIG_MAPS] = listOf(huge);
      watches.emit(CONFIG_MAPS, { type: 'ADDED', object: huge });
      await untilWatched(0);
      expect(await outcome()).to.equal('failed to configure binding: the params take more than 16777216 bytes');
    });

    it('denies, and names the cure, once it may no longer read them, even if failures are ignored', async () => {
      const { watches, answers, loggedErrors } = await start(limited(), { ...CORE, [CONFIG_MAPS]: listOf(limit('1')) });
      await outcome();
      await untilWatched(1);
      answers[CONFIG_MAPS] = 403;
      watches.emit(CONFIG_MAPS, { type: 'ERROR', object: { code: 403 } });
      await untilWatched(0);
      expect(await outcome()).to.include('--verb=list,watch --resource=configmaps --resource-name=limits &&');
      await outcome();
      expect(loggedErrors.map(({ resource }) => resource)).to.deep.equal(['configmaps']);
    });

    for (const path of ['/api/v1', CONFIG_MAPS]) {
      it(`refuses while ${path} fails, even if failures are ignored`, async () => {
        await start(limited(), { ...CORE, [path]: 500 });
        expect(await outcome()).to.equal(
          "cannot read a policy's params of the kind ConfigMap: the cluster answered 500",
        );
      });
    }

    it("passes on the cluster's 429, so that the client tries again", async () => {
      await start(limited(), { ...CORE, [CONFIG_MAPS]: 429 });
      expect(await cluster.admission.plugins[0].validate(write()).catch(({ code }) => code)).to.equal(429);
    });

    it('ignores a kind that the cluster does not have, until it has', async () => {
      const { answers } = await start(limited());
      expect(await outcome()).to.equal('admitted');
      Object.assign(answers, CORE, { [CONFIG_MAPS]: listOf(limit('1')) });
      expect(await outcome()).to.equal('limit 1');
    });
  });
});
