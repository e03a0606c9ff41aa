import { expect } from 'chai';
import { eventually, plane, useControlPlane } from '../support/index.js';

const GROUP = 'cel.example.com';
const API = '/apis/admissionregistration.k8s.io/v1';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const DEFINITION = {
  metadata: { name: `samples.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Cluster',
    names: { kind: 'Sample', plural: 'samples' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};
const PICKED = 'object.picks.map(name, dyn(variables)[name])';

/**
 * Has kube-apiserver evaluate expressions that give strings. They are the variables of a policy, which are evaluated only
 * when read, and a request names those that it wants in the denial.
 */
export function useOracle() {
  let count = 0;
  useControlPlane();
  before('define a kind', () => plane.client.requestOk(CRDS, { body: DEFINITION }));
  after('remove the kind', () => plane.client.requestOk(`${CRDS}/${DEFINITION.metadata.name}`, { method: 'DELETE' }));

  /** `work` is given the expressions that Kubernetes compiles, and a function that evaluates some of those. */
  return async function withExpressions(sources, data, work) {
    const name = `cel-${count++}`;
    const accepted = await install(name, sources);
    const binding = { metadata: { name }, spec: { policyName: name, validationActions: ['Deny'] } };
    await plane.client.requestOk(`${API}/validatingadmissionpolicybindings`, { body: binding });

    const send = async (picked) => {
      const picks = picked.map((source) => `v${accepted.indexOf(source)}`);
      const body = { apiVersion: `${GROUP}/v1`, kind: 'Sample', metadata: { name }, picks, data };
      return (await plane.client.request(`/apis/${GROUP}/v1/samples?dryRun=All`, { body })).body.message ?? '';
    };
    const ask = async (picked) => {
      const message = await send(picked);
      const error = /fails to evaluate: (.*)/s.exec(message)?.[1];
      return error === undefined ? { text: /denied request: =(.*)/s.exec(message)?.[1] ?? message } : { error };
    };
    try {
      await eventually(async () => expect(await send([])).to.include('denied request: ='));
      return await work(accepted, ask);
    } finally {
      for (const resource of ['validatingadmissionpolicybindings', 'validatingadmissionpolicies']) {
        await plane.client.requestOk(`${API}/${resource}/${name}`, { method: 'DELETE' });
      }
    }
  };
}

async function install(name, sources) {
  const rule = { apiGroups: [GROUP], apiVersions: ['*'], operations: ['CREATE'], resources: ['samples'] };
  const spec = {
    matchConstraints: { resourceRules: [{ ...rule, resourceNames: [name] }] },
    variables: sources.map((expression, index) => ({ name: `v${index}`, expression })),
    validations: [{ expression: `${PICKED}.size() < 0`, messageExpression: `"=" + ${PICKED}.join()` }],
  };
  const { status, body } = await plane.client.request(`${API}/validatingadmissionpolicies`, {
    body: { metadata: { name }, spec },
  });
  if (status === 201) return sources;
  const refused = new Set(body.details?.causes?.map(({ field }) => field));
  const rest = sources.filter((_, index) => !refused.has(`spec.variables[${index}].expression`));
  expect(rest.length, body.message).to.be.below(sources.length);
  return install(name, rest);
}
