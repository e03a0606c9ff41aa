// Turns published schemas into the library's. They are looser where a built-in kind takes more than its OpenAPI says.
import { CORE_PREFIX, OBJECT_META, REF_PREFIX, type Schema } from '../../src/machinery/scheme/schema.js';
import { embedded, isKind, shortNameOf, targetOf, type Catalog, type CoreType } from './catalog.js';
import type { Cluster, Published } from './read-cluster.js';

/** The schemas that are written in place, by their types' names in the library. */
export const SCALARS = {
  string: { type: 'string' },
  boolean: { type: 'boolean' },
  Int32: { type: 'integer', format: 'int32' },
  Int64: { type: 'integer', format: 'int64' },
  Time: { type: 'string', format: 'date-time' },
  IntOrString: { 'x-kubernetes-int-or-string': true },
  Quantity: {
    'x-kubernetes-int-or-string': true,
    pattern: String.raw`^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$`,
  },
  JsonObject: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  JsonValue: { 'x-kubernetes-preserve-unknown-fields': true },
  ObjectMeta: OBJECT_META,
} satisfies Record<string, Schema>;

/** OpenAPI calls these required, but Go reads a missing one as zero, and validation takes that. */
const MAY_BE_MISSING = [
  'HTTPHeader.value',
  'ISCSIVolumeSource.lun',
  'PreferredSchedulingTerm.preference',
  'ScaleIOVolumeSource.secretRef',
  'SleepAction.seconds',
  'Sysctl.value',
];

/** Keyed lists in which Kubernetes takes the same key twice, at most with a warning. */
const MAY_REPEAT_KEYS = [
  'Container.env',
  'Container.ports',
  'EphemeralContainer.env',
  'PodSpec.hostAliases',
  'PodSpec.imagePullSecrets',
];

/** Condition's type is the library's own, which promises this. */
const CHOICES = new Map([['Condition.status', ['True', 'False', 'Unknown']]]);

/** By their names in TypeScript, in order. */
export function schemasOf(catalog: Catalog, { schemas }: Cluster): Map<CoreType, Schema> {
  const keys = listKeys(catalog);

  function objectSchema({ name, description, published, typeMeta }: CoreType): Schema {
    const required = [
      ...(typeMeta ? ['apiVersion', 'kind', 'metadata'] : []),
      ...(published.required ?? []).filter((field) => !MAY_BE_MISSING.includes(`${name}.${field}`)),
    ];
    const fields = Object.entries(published.properties ?? {}).map(([field, schema]): [string, Schema] => {
      const path = `${name}.${field}`;
      if (typeMeta && (field === 'apiVersion' || field === 'kind')) {
        return [field, { type: 'string', enum: [typeMeta[field]] }];
      }
      const value = valueSchema({ ...schema, enum: CHOICES.get(path) ?? schema.enum });
      if (MAY_REPEAT_KEYS.includes(path)) return [field, { ...value, uniqueItems: false }];
      if (required.includes(field)) return [field, value];
      // Go cannot tell an empty string from a missing one. Only a list's key needs its default, to identify an item.
      const choices = value.enum && [...new Set([...value.enum, ''])];
      return [field, { ...value, enum: choices, default: keys.has(path) ? schema.default : undefined }];
    });
    return {
      type: 'object',
      description,
      'x-kubernetes-map-type': published['x-kubernetes-map-type'],
      required: required.length > 0 ? [...new Set(required)] : undefined,
      properties: Object.fromEntries(fields),
    };
  }

  const valueSchema = (published: Published): Schema => ({
    ...shapeOf(published),
    ...listKeywords(published),
    'x-kubernetes-map-type': published['x-kubernetes-map-type'],
    'x-kubernetes-patch-strategy': published['x-kubernetes-patch-strategy'],
    'x-kubernetes-patch-merge-key': published['x-kubernetes-patch-merge-key'],
  });

  /** A CRD refuses a list type on bytes, which are a list only in Go, and a key that may be missing. */
  function listKeywords({
    items,
    'x-kubernetes-list-type': type,
    'x-kubernetes-list-map-keys': names,
  }: Published): Schema {
    if (items === undefined) return {};
    const { required = [], properties = {} } = schemas.get(targetOf(items) ?? '') ?? {};
    return names?.some((name) => !required.includes(name) && properties[name]?.default === undefined)
      ? { 'x-kubernetes-list-type': 'atomic' }
      : { 'x-kubernetes-list-type': type, 'x-kubernetes-list-map-keys': names };
  }

  function shapeOf(published: Published): Schema {
    const { type, format, items, additionalProperties: values } = published;
    const target = targetOf(published);
    if (target !== undefined) return referenceTo(target);
    if (items) return { type: 'array', items: valueSchema(items) };
    if (values) return { type: 'object', additionalProperties: valueSchema(values) };
    if (format === 'int-or-string') return SCALARS.IntOrString;
    if (type === 'object') return SCALARS.JsonObject;
    return type ? { type, format, enum: published.enum } : SCALARS.JsonValue;
  }

  function referenceTo(target: string): Schema {
    const [name, published] = [shortNameOf(target), schemas.get(target)];
    if (published === undefined) throw new Error(`the OpenAPI refers to ${target}, and does not define it`);
    if (name === 'Quantity' || name === 'ObjectMeta') return SCALARS[name];
    const type = catalog.get(isKind(published) ? embedded(target) : target);
    return type ? { $ref: REF_PREFIX + CORE_PREFIX + type.name } : shapeOf(published);
  }

  const types = [...catalog.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  return new Map(types.map((type) => [type, objectSchema(type)]));
}

/** The fields that key some list, such as `ContainerPort.protocol`. */
function listKeys(catalog: Catalog): Set<string> {
  const lists = [...catalog.values()].flatMap(({ published }) => Object.values(published.properties ?? {}));
  return new Set(
    lists.flatMap(({ items = {}, 'x-kubernetes-list-map-keys': keys = [] }) =>
      keys.map((key) => `${catalog.get(targetOf(items) ?? '')?.name}.${key}`),
    ),
  );
}
