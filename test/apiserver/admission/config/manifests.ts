// Sound manifests, and flaws that kube-apiserver refuses too. The e2e tests send it the same ones.
import { kinds } from '../../../../src/restaurant/apis/generated/index.js';

const NAME = 'p.static.k8s.io';
const RULE = { apiGroups: [kinds.Pizza.group], apiVersions: ['*'], operations: ['CREATE'], resources: ['pizzas'] };
const manifest = (kind, content) =>
  structuredClone({ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: NAME }, ...content });

const webhook = {
  name: 'check.example.com',
  clientConfig: { url: 'https://127.0.0.1/check' },
  rules: [RULE],
  objectSelector: { matchLabels: { expression: 'no-cel' } },
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
};
const matchConstraints = { resourceRules: [RULE] };

export const WEBHOOKS = manifest('ValidatingWebhookConfiguration', { webhooks: [{ ...webhook, objectSelector: {} }] });
export const POLICY = manifest('ValidatingAdmissionPolicy', {
  spec: { matchConstraints, validations: [{ expression: "object.metadata.name != 'banned'" }] },
});
export const BINDING = manifest('ValidatingAdmissionPolicyBinding', {
  spec: { policyName: NAME, validationActions: ['Deny'] },
});
export const MUTATING_POLICY = manifest('MutatingAdmissionPolicy', {
  spec: {
    matchConstraints,
    reinvocationPolicy: 'Never',
    mutations: [
      {
        patchType: 'ApplyConfiguration',
        applyConfiguration: {
          expression: "Object{metadata: Object.metadata{labels: {'owner': request.userInfo.username}}}",
        },
      },
    ],
  },
});
export const MUTATING_BINDING = manifest('MutatingAdmissionPolicyBinding', { spec: { policyName: NAME } });
export const SOUND = [
  WEBHOOKS,
  manifest('MutatingWebhookConfiguration', { webhooks: [{ ...webhook, reinvocationPolicy: 'IfNeeded' }] }),
  POLICY,
  BINDING,
  MUTATING_POLICY,
  MUTATING_BINDING,
];

const flawsOf = (sound, prefix, flaws) =>
  flaws.map(([path, value, problem]) => ({ sound, path: prefix + path, value, problem }));

export const FLAWS = [
  ...flawsOf(WEBHOOKS, 'webhooks.', [
    ['1', webhook, 'webhooks: "check.example.com" is there twice'],
    ['0.name', 'example.com', 'name: must have three parts or more'],
    ['0.failurepolicy', 'Fail', 'unknown field "webhooks[0].failurepolicy"'],
    ['0.reinvocationPolicy', 'Never', 'unknown field "webhooks[0].reinvocationPolicy"'],
    ['0.failurePolicy', 'ignore', 'failurePolicy: "ignore" is not one of "Fail", "Ignore"'],
    ['0.sideEffects', null, 'sideEffects: is required'],
    ['0.timeoutSeconds', 31, 'timeoutSeconds: must be a whole number from 1 to 30, and is 31'],
    ['0.timeoutSeconds', '5', 'timeoutSeconds: must be a whole number from 1 to 30, and is "5"'],
    ['0.admissionReviewVersions', ['v2'], 'must include v1 or v1beta1'],
    ['0.clientConfig.url', 'http://127.0.0.1', 'url: must be an https:// URL'],
    ['0.clientConfig.url', 'https://127.0.0.1/?a', 'url: must have no user, query or fragment'],
    ['0.clientConfig.caBundle', '-----BEGIN', 'caBundle: must be PEM certificates, encoded in base64'],
    ['0.rules.0.operations', ['create'], 'operations[0]: "create" is not one of'],
    ['0.rules.0.apiGroups', ['*', 'a'], 'apiGroups: "*" must stand alone'],
    ['0.rules.0.apiVersions', [], 'apiVersions: is required'],
    ['0.rules.0.resources', ['*/*', 'a'], 'resources: "a" is covered by a wildcard beside it'],
    ['0.rules.0.resources', 'pizzas', 'resources: must be a list'],
    ['0.objectSelector', { matchLabels: { a: true } }, 'matchLabels.a: must be a string, and is true'],
    ['0.objectSelector', { matchExpressions: [{ key: 'a', operator: 'In' }] }, 'this operator needs values'],
    ['0.matchConditions', [{ name: 'a', expression: 'nope(1)' }], 'matchConditions[0].expression: does not compile'],
    ['0.matchConditions', [{ expression: 'true' }], 'matchConditions[0].name: is required'],
  ]),
  ...flawsOf(POLICY, 'spec.', [
    ['matchConstraints', {}, 'matchConstraints.resourceRules: is required'],
    ['validations', [], 'spec: needs validations or auditAnnotations'],
    ['validations.0.message', 'a\nb', 'message: must be one line'],
    ['validations.0.expression', 'object.a ==', 'spec.validations[0].expression: does not compile'],
    ['validations.0.messageExpression', 'objet.a', 'spec.validations[0].messageExpression: does not compile'],
    ['validations.0.reason', 'Teapot', 'reason: "Teapot" is not one of'],
    ['variables', [{ name: 'a-b', expression: '1' }], 'name: must be a CEL identifier'],
  ]),
  ...flawsOf(BINDING, 'spec.', [
    ['validationActions', ['Deny', 'Warn'], 'cannot have both Deny and Warn'],
    ['validationActions', null, 'validationActions: is required'],
  ]),
  ...flawsOf(MUTATING_POLICY, 'spec.', [
    ['mutations.0.patchType', 'JSONPatch', 'this patchType needs jsonPatch, and no applyConfiguration'],
    ['reinvocationPolicy', null, 'spec.reinvocationPolicy: is required'],
    ['matchConstraints.resourceRules.0.operations', ['DELETE'], 'operations[0]: "DELETE" is not one of'],
  ]),
];

export function flawed({ sound, path, value }) {
  const object = structuredClone(sound);
  const steps = path.split('.');
  steps.slice(0, -1).reduce((parent, step) => parent[step], object)[steps.at(-1)] = value;
  return object;
}
