import { EventEmitter, on } from 'node:events';
import { expect } from 'chai';
import { validatingAdmissionPolicy } from '../../../../src/apiserver/admission/policies/plugin.js';
import { ApiError } from '../../../../src/client/api-error.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { isAllowed, kind, write } from '../cel/write.js';

const API = '/apis/admissionregistration.k8s.io';
const POLICIES = `${API}/v1/validatingadmissionpolicies`;
const BINDINGS = `${API}/v1/validatingadmissionpolicybindings`;
const CONFIG_MAPS = '/api/v1/configmaps';

const named = (name, spec) => ({ metadata: { name, resourceVersion: '1' }, spec });
const listOf = (...items) => ({ metadata: { resourceVersion: '1' }, items });
const about = (group) => ({
  resourceRules: [{ apiGroups: [group], apiVersions: ['*'], operations: ['*'], resources: ['*'] }],
});

// The cluster here serves what a real one would refuse to store, or has switched off.
describe('the ValidatingAdmissionPolicy plugin', () => {
  let plugin;
  afterEach(() => plugin.close());

  async function start(policy, binding = {}, more = {}) {
    const seen = { watches: new EventEmitter(), warnings: [], checks: [] };
    const answers = {
      [POLICIES]: listOf(named('p', { matchConstraints: about(kind.group), ...policy })),
      [BINDINGS]: listOf(named('b', { policyName: 'p', validationActions: ['Deny'], ...binding })),
      ...more,
    };
    const client = {
      send: async ({ path }) => answers[path] ?? Promise.reject(new ApiError(404, {})),
      async *stream({ path, signal }) {
        for await (const [event] of on(seen.watches, path, { signal })) yield event;
      },
    };
    plugin = validatingAdmissionPolicy.start({
      cluster: { client, log: { ...silentLogger, warn: (fields) => seen.warnings.push(fields) } },
      namespaces: { get: async () => ({ labels: {}, object: {} }) },
      kinds: [kind],
      isAllowed,
      observer: { policyChecked: ({ action, errorType }) => seen.checks.push(`${action} ${errorType}`) },
    });
    await eventually(() => expect(plugin.hasSynced()).to.equal(true));
    return seen;
  }
  const outcome = async (request = write()) =>
    Promise.resolve(plugin.validate({ ...request, refuse: (why) => new Error(why) })).then(
      () => 'admitted',
      (error) => error.message.replace(/.*denied request: /, ''),
    );

  it('denies when it cannot read a policy', async () => {
    await start({ validations: 'none' });
    expect(await outcome()).to.equal('failed to configure policy: validations is not a list');
  });

  it('denies when it does not know an action', async () => {
    await start({}, { validationActions: ['Shout'] });
    expect(await outcome()).to.equal('failed to configure binding: "Shout" is not a known validation action');
  });

  it('denies when an expression does not compile', async () => {
    const { checks } = await start({ validations: [{ expression: 'isSemver("1.0.0")' }] });
    expect(await outcome()).to.match(/^compilation error: .*isSemver/);
    expect(checks).to.deep.equal(['deny compile_error']);
  });

  it('admits, and counts the error, when such failures are ignored', async () => {
    const { checks } = await start({ failurePolicy: 'Ignore', validations: [{ expression: 'isSemver("1.0.0")' }] });
    expect(await outcome()).to.equal('admitted');
    expect(checks).to.deep.equal(['allow compile_error']);
  });

  it('lets a variable ask the authorizer', async () => {
    await start({
      variables: [{ name: 'may', expression: 'authorizer.requestResource.check("get").allowed()' }],
      validations: [{ expression: 'variables.may', message: 'may not' }],
    });
    expect(await outcome()).to.equal('admitted');
    expect(await outcome({ ...write(), user: { username: 'guest', groups: [], extra: {} } })).to.equal('may not');
  });

  it('annotates the audit event with the first failure and with each value that is not null', async () => {
    await start(
      {
        validations: [{ expression: 'true' }, { expression: 'false', message: 'first' }, { expression: 'false' }],
        auditAnnotations: [
          { key: 'name', valueExpression: 'string(object.metadata.name)' },
          { key: 'nothing', valueExpression: 'null' },
        ],
      },
      { validationActions: ['Audit'] },
    );
    const request = write();
    expect(await outcome(request)).to.equal('admitted');
    expect(request.annotations).to.deep.equal({
      'p/name': 'table',
      'validation.policy.admission.k8s.io/validation_failure':
        '[{"message":"first","policy":"p","binding":"b","expressionIndex":1,"validationActions":["Audit"]}]',
    });
  });

  it('stops following a param kind when its last binding goes', async () => {
    const { watches } = await start(
      { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
      {},
      { '/api/v1': { resources: [{ name: 'configmaps', kind: 'ConfigMap' }] }, [CONFIG_MAPS]: listOf() },
    );
    await eventually(() => expect(watches.listenerCount(CONFIG_MAPS)).to.equal(1));
    watches.emit(BINDINGS, { type: 'DELETED', object: named('b', {}) });
    await eventually(() => expect(watches.listenerCount(CONFIG_MAPS)).to.equal(0));
  });

  it('warns of the MutatingAdmissionPolicies that match its resources, and of no others', async () => {
    const resources = [{ name: 'mutatingadmissionpolicies', kind: 'MutatingAdmissionPolicy' }];
    const { warnings } = await start(
      {},
      {},
      {
        [`${API}/v1beta1`]: { resources },
        [`${API}/v1beta1/mutatingadmissionpolicies`]: listOf(
          named('theirs', { matchConstraints: about('apps') }),
          named('ours', { matchConstraints: about('*') }),
        ),
      },
    );
    await eventually(() => expect(warnings).to.deep.equal([{ policy: 'ours', resources: [`pizzas.${kind.group}`] }]));
  });
});
