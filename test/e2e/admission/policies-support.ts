import { expect } from 'chai';
import { Session } from '../differential/harness.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { GROUP, kubectl, pizza, pizzasIn, sample } from '../support/restaurant.js';
import { twinGroups, useTwins } from '../support/twin.js';

const API = '/apis/admissionregistration.k8s.io/v1';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const CASE_LABEL = 'case';

const KEYS =
  'apiVersion creationTimestamp dryRun kind labels managedFields metadata name namespace object oldObject operation options ' +
  'ownerReferences requestKind requestResource resource resourceVersion spec status uid userInfo';

/** An expression for the keys of a value, in order. One that it does not know comes last. CEL on 1.34 cannot sort. */
export function keysOf(value) {
  const known = JSON.stringify(KEYS.split(' '));
  return `(${known}.filter(k, k in dyn(${value})) + dyn(${value}).filter(k, !(k in ${known}))).join(" ")`;
}

/** A rule for pizzas here and on the twin. */
export const pizzaRule = (overrides = {}) => ({
  apiGroups: [GROUP, twinGroups.get(GROUP)],
  apiVersions: ['*'],
  operations: ['*'],
  resources: ['pizzas'],
  ...overrides,
});

/** Policies that reach one namespace, and in it the pizzas that are labelled with their case's name. */
export function usePolicies() {
  const created = [];
  let probe;
  const add = async (path, body) => {
    await plane.client.requestOk(path, { body });
    created.push(`${path}/${body.metadata.name}`);
  };
  const here = {
    namespace: '',
    session: undefined,
    add,
    nameOf: (name) => `${here.namespace}-${name}`,

    async install(name, { policy, binding = {} }) {
      const metadata = { name: here.nameOf(name) };
      const matchConstraints = {
        resourceRules: [pizzaRule()],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': here.namespace } },
        objectSelector: { matchLabels: { [CASE_LABEL]: name } },
        ...policy.matchConstraints,
      };
      await add(`${API}/validatingadmissionpolicies`, { metadata, spec: { ...policy, matchConstraints } });
      const spec = { policyName: metadata.name, validationActions: ['Deny'], ...binding };
      await add(`${API}/validatingadmissionpolicybindings`, { metadata, spec });
    },

    /** Lets the server read a param kind. */
    async grant(apiGroup, resource) {
      const metadata = { name: here.nameOf(`${resource}.${apiGroup}`) };
      const rules = [{ apiGroups: [apiGroup], resources: [resource], verbs: ['get', 'list', 'watch'] }];
      await add(`${RBAC}/clusterroles`, { metadata, rules });
      await add(`${RBAC}/clusterrolebindings`, {
        metadata,
        roleRef: { kind: 'ClusterRole', name: metadata.name },
        subjects: [{ kind: 'ServiceAccount', namespace: 'pizza-apiserver', name: 'server' }],
      });
    },

    /** A dry run of a create that falls under the case. */
    order: (name, { toppings = { salami: 1 }, metadata = {} } = {}) => ({
      path: `${pizzasIn(here.namespace)}?dryRun=All`,
      body: pizza('lunch', toppings, { ...metadata, labels: { [CASE_LABEL]: name, ...metadata.labels } }),
    }),

    /** Waits until both sides give the request this code. */
    untilBoth: (request, code) =>
      eventually(async () => {
        for (const side of [here.session.ours, here.session.twin]) {
          const reply = await side.send(request);
          expect(reply.code, reply.body.message).to.equal(code);
        }
      }),

    /** Both sides see changes in order, so once this last policy bites, so do all before it. */
    async settle(name) {
      await here.install(name, { policy: { validations: [{ expression: 'false' }] } });
      probe = here.order(name, { metadata: { name: 'probe' } });
      await here.untilBoth(probe, 422);
    },
  };

  useTwins();
  before('make a namespace', async () => {
    await kubectl(['apply', '-f', sample('1-toppings')]);
    here.namespace = await freshNamespace('policies');
    here.session = new Session(here.namespace);
  });
  after('remove the policies', async () => {
    for (const path of created) await plane.client.requestOk(path, { method: 'DELETE' });
    if (probe) await here.untilBoth(probe, 201);
  });
  return here;
}
