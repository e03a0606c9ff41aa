// The types that kube-apiserver gives an admission expression's variables when it checks the expression.
import { BOOL, DYN, INT, LIST, MAP, STRING, TIMESTAMP, type Type } from '../../../cel/index.js';
import { ownValue } from '../../../machinery/json.js';
import { AUTHORIZER, RESOURCE_CHECK } from './authorizer-library.js';

const texts = (names: string): Record<string, Type> =>
  Object.fromEntries(names.split(' ').map((name) => [name, STRING]));

const object = (name: string, fields: Readonly<Record<string, Type>>): Type => ({
  name: `kubernetes.${name}`,
  params: [],
  field: (field) => ownValue(fields, field),
});

const STRINGS = LIST.of(STRING);
const KIND = object('GroupVersionKind', texts('group version kind'));
const RESOURCE = object('GroupVersionResource', texts('group version resource'));
const REQUEST = object('AdmissionRequest', {
  ...texts('subResource requestSubResource name namespace operation'),
  kind: KIND,
  requestKind: KIND,
  resource: RESOURCE,
  requestResource: RESOURCE,
  userInfo: object('UserInfo', { ...texts('username uid'), groups: STRINGS, extra: MAP.of(STRING, STRINGS) }),
  dryRun: BOOL,
  options: DYN,
});

const CONDITION = object('NamespaceCondition', {
  ...texts('type status reason message'),
  lastTransitionTime: TIMESTAMP,
});
const NAMESPACE = object('Namespace', {
  metadata: object('NamespaceMetadata', {
    ...texts('name generateName namespace UID resourceVersion'),
    generation: INT,
    creationTimestamp: TIMESTAMP,
    deletionTimestamp: TIMESTAMP,
    deletionGracePeriodSeconds: INT,
    finalizers: STRINGS,
    labels: MAP.of(STRING, STRING),
    annotations: MAP.of(STRING, STRING),
  }),
  spec: object('NamespaceSpec', { finalizers: STRINGS }),
  status: object('NamespaceStatus', { conditions: LIST.of(CONDITION), phase: STRING }),
});

const PLAIN = /^(?:bool|bytes|double|int|uint|string|null_type|list|map|google\.protobuf\.(?:Duration|Timestamp))$/;

/** A policy's variable keeps its type only as far as that is a plain one. */
const asVariable = ({ name, params }: Type): Type =>
  PLAIN.test(name) ? { name, params: params.map(asVariable) } : DYN;

/** `variables` are those of the policy, with the types of their expressions. */
export const declarations = (variables: ReadonlyMap<string, Type>): ReadonlyMap<string, Type> =>
  new Map<string, Type>([
    ['object', DYN],
    ['oldObject', DYN],
    ['params', DYN],
    ['request', REQUEST],
    ['namespaceObject', NAMESPACE],
    [
      'variables',
      object('variables', Object.fromEntries(Array.from(variables, ([name, type]) => [name, asVariable(type)]))),
    ],
    ['authorizer', AUTHORIZER],
    ['authorizer.requestResource', RESOURCE_CHECK],
  ]);
