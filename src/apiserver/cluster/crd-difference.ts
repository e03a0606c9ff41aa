import { booleanAt, listAt, stringAt } from '../../client/fields.js';
import { isRecord, jsonEqual, ownValue, valueAt } from '../../machinery/json.js';

/** Of a CRD's spec. Clients and stored objects depend on these. */
const FIXED_FIELDS = [['scope'], ['names', 'kind'], ['conversion', 'strategy']];
/** Of a schema. With one of these, a value is kept that would be dropped without. */
const KEEPING_FLAGS = ['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource', 'nullable'];

const versionsIn = (crd: unknown): unknown[] => listAt(crd, 'spec', 'versions');

export const storageVersionIn = (crd: unknown): string =>
  stringAt(
    versionsIn(crd).find((version) => booleanAt(version, 'storage')),
    'name',
  );

/**
 * The ways in which a server with `ours` would lose or change the data of `theirs`, or fail its clients. Descriptions and
 * validation may differ, and `ours` may have more versions and fields.
 */
export function* crdDifferences(theirs: unknown, ours: unknown): Generator<string> {
  for (const path of FIXED_FIELDS) {
    const [their, our] = [theirs, ours].map((crd) => stringAt(crd, 'spec', ...path));
    if (their !== our) yield `spec.${path.join('.')} is ${their} in the cluster, and ${our} on the server`;
  }
  const [their, our] = [theirs, ours].map(storageVersionIn);
  if (their !== our) yield `the storage version is ${their} in the cluster, and ${our} on the server`;

  for (const version of versionsIn(theirs).filter((each) => booleanAt(each, 'served'))) {
    const name = stringAt(version, 'name');
    const served = versionsIn(ours).find((each) => stringAt(each, 'name') === name && booleanAt(each, 'served'));
    if (served === undefined) yield `the server does not serve ${name}`;
    else for (const difference of versionDifferences(version, served)) yield `in ${name}, ${difference}`;
  }
}

function* versionDifferences(theirs: unknown, ours: unknown): Generator<string> {
  for (const name of ['status', 'scale']) {
    const [their, our] = [theirs, ours].map((version) => valueAt(version, ['subresources', name]));
    if (!jsonEqual(their, our) && (name === 'status' || their)) yield `the subresource ${name} differs`;
  }
  const [their, our] = [theirs, ours].map((version) => valueAt(version, ['schema', 'openAPIV3Schema']));
  yield* schemaDifferences(their, our, '');
}

function* schemaDifferences(theirs: unknown, ours: unknown, path: string): Generator<string> {
  const both = (keyword: string) => [theirs, ours].map((schema) => valueAt(schema, [keyword]));
  const place = path || 'the root';
  for (const keyword of ['type', 'default']) {
    const [their, our] = both(keyword);
    if (!jsonEqual(their, our)) yield `${place} has another ${keyword} on the server`;
  }
  for (const flag of KEEPING_FLAGS) {
    if (booleanAt(theirs, flag) && !booleanAt(ours, flag)) yield `${place} lacks ${flag} on the server`;
  }

  const [theirFields = {}, ourFields = {}] = both('properties').map((fields) => (isRecord(fields) ? fields : {}));
  const children: [path: string, ...schemas: unknown[]][] = [
    [`${path}[*]`, ...both('items')],
    [`${path}.*`, ...both('additionalProperties')],
    ...[...new Set([theirFields, ourFields].flatMap(Object.keys))].map((name): [string, ...unknown[]] => [
      `${path}.${name}`,
      ownValue(theirFields, name),
      ownValue(ourFields, name),
    ]),
  ];
  for (const [below, their, our] of children) {
    if (their && our) yield* schemaDifferences(their, our, below);
    else if (their) yield `the server lacks ${below}`;
    else if (valueAt(our, ['default']) !== undefined) yield `the server adds a default for ${below}`;
    else if (our && booleanAt(theirs, 'x-kubernetes-preserve-unknown-fields')) yield `the server prunes ${below}`;
  }
}
