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
  {
    ...POLICY,
    metadata: { name: `names.${NAME}` },
    spec: {
      matchConstraints,
      variables: [
        { name: 'a', expression: 'request.userInfo.extra.any.size() + request.options.any' },
        { name: 'b', expression: '[object].all(params, [params].exists(i, request, request.any == variables.a))' },
      ],
      validations: [
        { expression: 'variables.b && namespaceObject.metadata.labels.any == request.namespace' },
        { expression: 'request.?subResource.orValue("") == request.name', messageExpression: '"no"' },
      ],
      auditAnnotations: [{ key: 'k', valueExpression: 'null' }],
    },
  },
  BINDING,
  MUTATING_POLICY,
  MUTATING_BINDING,
];

const variable = (name, expression) => ({ name, expression });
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
    ['0.matchConditions', [variable('a', 'variables.a')], "a match condition cannot use 'variables'"],
    ['0.matchConditions', [variable('a', '1 + 1')], 'must evaluate to bool, and is of type int'],
    ['0.matchConditions', [{ expression: 'true' }], 'matchConditions[0].name: is required'],
  ]),
  ...flawsOf(POLICY, 'spec.', [
    ['matchConstraints', {}, 'matchConstraints.resourceRules: is required'],
    ['validations', [], 'spec: needs validations or auditAnnotations'],
    ['validations.0.message', 'a\nb', 'message: must be one line'],
    ['validations.0.expression', 'object.a ==', 'spec.validations[0].expression: does not compile'],
    ['validations.0.messageExpression', 'objet.a', 'spec.validations[0].messageExpression: does not compile'],
    ['validations.0.expression', 'variables.nope', "undefined variable 'nope'"],
    ['variables', [variable('a', 'variables.a')], "only those before it, and 'a' is not"],
    ['variables', [variable('a', 'variables.b'), variable('b', '1')], "only those before it, and 'b' is not"],
    ['validations.0.expression', 'params.limit > 1', "undeclared reference to 'params'"],
    ['validations.0.expression', 'request.nmae == "a"', "undefined field 'nmae'"],
    ['validations.0.expression', '[1].all(x, has(request.userInfo.name))', "undefined field 'name'"],
    ['validations.0.expression', 'namespaceObject.kind == "a"', "undefined field 'kind'"],
    ['validations.0.expression', 'request.__namespace__ == "a"', "undefined field '__namespace__'"],
    ['validations.0.expression', '"no"', 'must evaluate to bool, and is of type string'],
    ['validations.0.expression', 'object.spec.isReady', 'must evaluate to bool, and is of type dyn'],
    ['validations.0.expression', 'request.name + 1 == 2', "no matching overload for '_+_' applied to '(string, int)'"],
    ['variables', [variable('a', '[1]'), variable('b', 'variables.a[0] == "1"')], "applied to '(int, string)'"],
    ['validations.0.messageExpression', 'true', 'must evaluate to string, and is of type bool'],
    ['validations.0.messageExpression', 'authorizer.path("/").check("get").reason()', "cannot use 'authorizer'"],
    ['auditAnnotations', [{ key: 'k', valueExpression: '1' }], 'must evaluate to string or null'],
    ['matchConditions', [variable('a', 'has(variables.a)')], 'expression: does not compile: a match condition cannot'],
    ['validations.0.reason', 'Teapot', 'reason: "Teapot" is not one of'],
    ['variables', [{ name: 'a-b', expression: '1' }], 'name: must be a CEL identifier'],
  ]),
  ...flawsOf(BINDING, 'spec.', [
    ['validationActions', ['Deny', 'Warn'], 'cannot have both Deny and Warn'],
    ['validationActions', null, 'validationActions: is required'],
  ]),
  ...flawsOf(MUTATING_POLICY, 'spec.', [
    ['mutations.0.patchType', 'JSONPatch', 'this patchType needs jsonPatch, and no applyConfiguration'],
    ['mutations.0.applyConfiguration.expression', '[]', 'must evaluate to Object, and is of type list'],
    ...[
      ['Object{}', 'must evaluate to list(JSONPatch), and is of type Object'],
      ['[JSONPatch{op: 1}]', "expected type 'string' but found 'int'"],
      ['[JSONPatch{opp: "add"}]', "undefined field 'opp'"],
    ].map(([expression, problem]) => ['mutations.0', { patchType: 'JSONPatch', jsonPatch: { expression } }, problem]),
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
