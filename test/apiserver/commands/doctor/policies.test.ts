import { expect } from 'chai';
import { checkPolicies } from '../../../../src/apiserver/commands/doctor/checks/policies.js';
import { libraryApi } from '../../../fixtures/library-api.js';
import { API, listOf, named, policyLists, rule, ruleCluster } from '../../admission/policies/rule-cluster.js';

const GAP = { expression: 'isFromTheFuture(1)' };
const AUTHENTICATION = '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication';
const UID_RULE = policyLists('validating', {
  p: { validations: [{ expression: 'request.userInfo.?uid.hasValue()' }] },
});
const OTHER = [rule({ apiGroups: ['apps'] })];

async function findings(answers, disabled = []) {
  const validating = { name: 'validatingadmissionpolicies', kind: 'ValidatingAdmissionPolicy' };
  const resources = [validating, ...(answers[`${API}/v1`]?.resources ?? [])];
  const { client } = ruleCluster({ ...answers, [`${API}/v1`]: { resources } }).context.cluster;
  const workload = { namespace: 'shop', serviceAccount: 'server', flagValues: () => disabled };
  const installation = {
    api: libraryApi,
    kinds: libraryApi.resources.map(({ kind }) => kind),
    client,
    get: (path) => client.send({ path }),
    workload: async () => workload,
    isAllowed: async () => false,
  };
  return (await checkPolicies(installation)).map(({ verdict, summary, advice }) => `${verdict} ${summary} | ${advice}`);
}
const webhooks = (rules) => ({
  [`${API}/v1/mutatingwebhookconfigurations`]: listOf(
    named('hooks', { webhooks: [{ name: 'w', rules, matchConditions: [GAP] }] }),
  ),
});

describe("doctor's check of policies", () => {
  const faults = {
    'a validation': [
      policyLists('validating', { p: { validations: [GAP] } }),
      /^fault ValidatingAdmissionPolicy p has an expression .*isFromTheFuture/,
    ],
    'a variable': [
      policyLists('mutating', { p: { variables: [{ name: 'v', ...GAP }] } }, 'v1beta1'),
      /^fault MutatingAdmissionPolicy p has an expression /,
    ],
    'a rule that reads the UID': [
      { ...UID_RULE, [AUTHENTICATION]: { data: {} } },
      /^fault ValidatingAdmissionPolicy p refuses .*request.userInfo.uid.* \| .*--requestheader-uid-headers=X-Remote-Uid/,
    ],
    'a rule that reads the UID by way of a variable': [
      {
        ...policyLists('validating', {
          p: {
            variables: [{ name: 'user', expression: 'request.userInfo' }],
            validations: [{ expression: 'variables.user.uid != ""' }],
          },
        }),
        [AUTHENTICATION]: { data: {} },
      },
      /^fault ValidatingAdmissionPolicy p refuses .*request.userInfo.uid/,
    ],
    'a patch type': [
      policyLists('mutating', { p: { mutations: [{ patchType: 'Magic' }] } }),
      /^fault MutatingAdmissionPolicy p refuses .*"Magic"/,
    ],
    'an action': [
      policyLists('validating', { p: { binding: { validationActions: ['Shout'] } } }),
      /^fault ValidatingAdmissionPolicyBinding p refuses .*"Shout"/,
    ],
    "a webhook's condition": [
      webhooks([rule()]),
      /^fault the webhook w of MutatingWebhookConfiguration hooks has an expression /,
    ],
    'an unknown param kind': [
      policyLists('validating', { p: { paramKind: { apiVersion: 'v1', kind: 'Nothing' } } }),
      /^fault .* the kind Nothing in v1, which the cluster does not serve/,
    ],
    "a param's name, quoted for the shell": [
      {
        ...policyLists('validating', {
          p: { paramKind: { apiVersion: 'v1', kind: 'Node' }, binding: { paramRef: { name: 'a b' } } },
        }),
        '/api/v1': { resources: [{ name: 'nodes', kind: 'Node' }] },
      },
      /--resource=nodes --resource-name='a b' &&/,
    ],
  };
  for (const [title, [answers, expected]] of Object.entries(faults)) {
    it(`names ${title}`, async () => {
      const found = await findings(answers);
      expect(found).to.have.length(1);
      expect(found[0]).to.match(expected);
    });
  }

  it('passes a rule that reads the UID if the cluster forwards it', async () => {
    const data = { 'requestheader-uid-headers': '["X-Remote-Uid"]' };
    expect((await findings({ ...UID_RULE, [AUTHENTICATION]: { data } })).join()).to.match(/^ok /);
  });

  it('passes over rules for other kinds, unbound policies and disabled plugins', async () => {
    const answers = {
      ...policyLists('validating', {
        other: { rules: OTHER, validations: [GAP] },
        unbound: { validations: [GAP], binding: { policyName: 'none' } },
      }),
      ...policyLists('mutating', { off: { matchConditions: [GAP] } }),
      ...webhooks(OTHER),
    };
    expect((await findings(answers, ['MutatingAdmissionPolicy'])).join()).to.match(/^ok /);
  });
});
