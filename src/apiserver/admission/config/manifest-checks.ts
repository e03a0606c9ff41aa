// What kube-apiserver holds the objects of admissionregistration.k8s.io/v1 to, with its further rules for those in files.
import { certificatesIn } from '../../../client/connection/server-certificate.js';
import { listAt } from '../../../client/fields.js';
import {
  isPathSegment,
  checkDnsSubdomain,
  checkLabelValue,
  checkQualifiedName,
} from '../../../machinery/validation/names.js';
import { isBase64 } from '../webhooks/response.js';
import {
  anything,
  distinct,
  fields,
  forbidden,
  integer,
  isAbsent,
  listOf,
  mapOf,
  oneOf,
  required,
  text,
  type Check,
} from '../../config/checks.js';

const STATIC_SUFFIX = '.static.k8s.io';
/** The match conditions of one webhook or policy, as in Kubernetes. */
const MAX_CONDITIONS = 64;
/** An audit annotation's `valueExpression`, as in Kubernetes. */
const MAX_VALUE_EXPRESSION_BYTES = 5 << 10;

const unless = (isSound: boolean, why: string): string[] => (isSound ? [] : [why]);

const staticName = required(
  text((name) => [
    ...unless(name.endsWith(STATIC_SUFFIX), `must end with "${STATIC_SUFFIX}"`),
    ...checkDnsSubdomain(name),
  ]),
);
const labels = mapOf(text(checkQualifiedName), text(checkLabelValue));
/** What `kubectl get -o yaml` adds. It means nothing in a file. */
const SERVER_METADATA =
  'generateName selfLink uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields';

const manifest = (content: Readonly<Record<string, Check>>): Check =>
  fields({
    apiVersion: anything,
    kind: anything,
    metadata: required(
      fields({
        ...Object.fromEntries(SERVER_METADATA.split(' ').map((field) => [field, anything])),
        name: staticName,
        namespace: text((namespace) => unless(namespace === '', 'is not allowed on this kind')),
        labels,
        annotations: mapOf(anything, text()),
      }),
    ),
    ...content,
  });

const requirement = fields(
  {
    key: required(text(checkQualifiedName)),
    operator: required(oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')),
    values: listOf(text(checkLabelValue)),
  },
  (each) => {
    const takesValues = each.operator === 'In' || each.operator === 'NotIn';
    const hasValues = listAt(each, 'values').length > 0;
    return unless(takesValues === hasValues, `this operator ${takesValues ? 'needs' : 'takes no'} values`);
  },
);
const selector = fields({ matchLabels: labels, matchExpressions: listOf(requirement) });
const matching = { matchPolicy: oneOf('Exact', 'Equivalent'), namespaceSelector: selector, objectSelector: selector };

const wildcardAlone = (items: unknown[]) => unless(items.length === 1 || !items.includes('*'), '"*" must stand alone');

function overlappingResources(resources: unknown[]): string[] {
  const all = resources.map(String);
  const covered = all.find((resource) => {
    const [plural, subresource] = resource.split('/');
    const wildcards = subresource === undefined ? ['*/*', '*'] : ['*/*', `${plural}/*`, `*/${subresource}`];
    return wildcards.some((wildcard) => wildcard !== resource && all.includes(wildcard));
  });
  return covered === undefined ? [] : [`"${covered}" is covered by a wildcard beside it`];
}

const OPERATIONS = ['*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT'];
const ruleFields = (operations: string[]) => ({
  operations: required(listOf(oneOf(...operations), wildcardAlone)),
  apiGroups: required(listOf(text(), wildcardAlone)),
  apiVersions: required(listOf(required(text()), wildcardAlone)),
  resources: required(listOf(required(text()), overlappingResources)),
  scope: oneOf('*', 'Cluster', 'Namespaced'),
});

/** `assertCompiles` looks inside it. */
const expression = required(text());
const matchConditions = listOf(fields({ name: required(text(checkQualifiedName)), expression }), (items) => [
  ...unless(items.length <= MAX_CONDITIONS, `must have at most ${MAX_CONDITIONS} items`),
  ...distinct('name')(items),
]);
const failurePolicy = oneOf('Fail', 'Ignore');
const reinvocationPolicy = oneOf('Never', 'IfNeeded');

function urlProblems(written: string): string[] {
  if (!/^https:\/\/[^/]/i.test(written) || !URL.canParse(written)) return ['must be an https:// URL'];
  const { username, password, search, hash } = new URL(written);
  return unless(!username && !password && !search && !hash, 'must have no user, query or fragment');
}

const bundleProblems = (bundle: string): string[] =>
  unless(
    bundle === '' || (isBase64(bundle) && certificatesIn(Buffer.from(bundle, 'base64').toString()).length > 0),
    'must be PEM certificates, encoded in base64',
  );

const webhookConfiguration = (more: Readonly<Record<string, Check>>): Check =>
  manifest({
    webhooks: listOf(
      fields({
        name: required(
          text((name) => [
            ...checkDnsSubdomain(name),
            ...unless(name.split('.').length > 2, 'must have three parts or more, as in check.example.com'),
          ]),
        ),
        clientConfig: required(
          fields({
            service: forbidden('a file cannot name a Service: give a url'),
            url: required(text(urlProblems)),
            caBundle: text(bundleProblems),
          }),
        ),
        rules: listOf(fields(ruleFields(OPERATIONS))),
        ...matching,
        matchConditions,
        failurePolicy,
        sideEffects: required(oneOf('None', 'NoneOnDryRun')),
        timeoutSeconds: integer(1, 30),
        admissionReviewVersions: required(
          listOf(text(), (versions) => [
            ...distinct()(versions),
            ...unless(versions.includes('v1') || versions.includes('v1beta1'), 'must include v1 or v1beta1'),
          ]),
        ),
        ...more,
      }),
      distinct('name'),
    ),
  });

const resourceNames = listOf(
  text((name) => unless(isPathSegment(name), 'is not a name')),
  distinct(),
);
const namedRules = (operations: string[]) => listOf(fields({ ...ruleFields(operations), resourceNames }));
const matchFields = (operations: string[]) => ({
  ...matching,
  resourceRules: namedRules(operations),
  excludeResourceRules: namedRules(OPERATIONS),
});
/** A deletion has no object to change. */
const MUTABLE = OPERATIONS.filter((operation) => operation !== 'DELETE');
const noParams = forbidden('a policy in a file takes no params');

const policyFields = (operations: string[]) => ({
  paramKind: noParams,
  matchConstraints: required(fields({ ...matchFields(operations), resourceRules: required(namedRules(operations)) })),
  matchConditions,
  failurePolicy,
  variables: listOf(
    fields({
      name: required(text((name) => unless(/^[_a-z]\w*$/i.test(name), 'must be a CEL identifier'))),
      expression,
    }),
    distinct('name'),
  ),
});

const validation = fields({
  expression,
  message: text((message) => unless(!/[\r\n]/.test(message.trim()), 'must be one line')),
  messageExpression: text(),
  reason: oneOf('Unauthorized', 'Forbidden', 'Invalid', 'RequestEntityTooLarge'),
});

const auditAnnotation = fields({
  key: required(text((key) => checkQualifiedName(`policy/${key}`))),
  valueExpression: required(
    text((source) =>
      unless(
        Buffer.byteLength(source.trim()) <= MAX_VALUE_EXPRESSION_BYTES,
        `must have at most ${MAX_VALUE_EXPRESSION_BYTES} bytes`,
      ),
    ),
  ),
});

const validatingPolicy = fields(
  {
    ...policyFields(OPERATIONS),
    validations: listOf(validation),
    auditAnnotations: listOf(auditAnnotation, distinct('key')),
  },
  (spec) =>
    unless(
      listAt(spec, 'validations').length + listAt(spec, 'auditAnnotations').length > 0,
      'needs validations or auditAnnotations',
    ),
);

const mutation = fields(
  {
    patchType: required(oneOf('ApplyConfiguration', 'JSONPatch')),
    applyConfiguration: fields({ expression }),
    jsonPatch: fields({ expression }),
  },
  (each) => {
    const [needed, other] =
      each.patchType === 'JSONPatch'
        ? (['jsonPatch', 'applyConfiguration'] as const)
        : (['applyConfiguration', 'jsonPatch'] as const);
    return unless(!isAbsent(each[needed]) && isAbsent(each[other]), `this patchType needs ${needed}, and no ${other}`);
  },
);

const mutatingPolicy = fields({
  ...policyFields(MUTABLE),
  mutations: required(listOf(mutation)),
  reinvocationPolicy: required(reinvocationPolicy),
});

const binding = (operations: string[], more: Readonly<Record<string, Check>>): Check =>
  manifest({
    spec: required(
      fields({ policyName: staticName, paramRef: noParams, matchResources: fields(matchFields(operations)), ...more }),
    ),
  });

const validationActions = required(
  listOf(oneOf('Deny', 'Warn', 'Audit'), (actions) => [
    ...distinct()(actions),
    ...unless(!actions.includes('Deny') || !actions.includes('Warn'), 'cannot have both Deny and Warn'),
  ]),
);

export const MANIFEST_CHECKS = {
  MutatingWebhookConfiguration: webhookConfiguration({ reinvocationPolicy }),
  ValidatingWebhookConfiguration: webhookConfiguration({}),
  MutatingAdmissionPolicy: manifest({ spec: required(mutatingPolicy) }),
  MutatingAdmissionPolicyBinding: binding(MUTABLE, {}),
  ValidatingAdmissionPolicy: manifest({ spec: required(validatingPolicy), status: anything }),
  ValidatingAdmissionPolicyBinding: binding(OPERATIONS, { validationActions }),
};

export type ManifestKind = keyof typeof MANIFEST_CHECKS;
