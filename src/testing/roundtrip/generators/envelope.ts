import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { SchemaNode, type Schema, type SchemaDocument } from '../../../machinery/scheme/schema.js';

// The rules for `apiVersion`, `kind` and `metadata` are in the server's code. Here they are put in a schema's terms.

export const isInEnvelope = (path: string): boolean => /^(?:apiVersion|kind|metadata)(?:\.|$)/.test(path);

const DNS_LABEL = '[a-z0-9](?:[-a-z0-9]{0,8}[a-z0-9])?';
const NAME_PART = '[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,8}[A-Za-z0-9])?';

const text = (pattern: string): Schema => ({ type: 'string', pattern: `^${pattern}$` });
const qualifiedName = text(`(?:${DNS_LABEL}\\.example/)?${NAME_PART}`);

/** Decoding turns any other time into whole seconds in UTC. */
const settledTime: Schema = { format: 'date-time', pattern: ':\\d\\dZ$' };

/** The keys that the maps in metadata take, by path. */
export const METADATA_KEYS: ReadonlyMap<string, Schema> = new Map([
  ['metadata.labels', qualifiedName],
  ['metadata.annotations', qualifiedName],
]);

function refined(node: SchemaNode | undefined, rules: Record<string, Schema>): Schema {
  const fields = Object.entries(node?.schema.properties ?? {});
  const properties = Object.fromEntries(fields.map(([name, field]) => [name, { ...field, ...rules[name] }]));
  return { ...node?.schema, properties };
}

function metadataSchema(node: SchemaNode | undefined, namespaced: boolean): Schema {
  const owner = refined(node?.child('ownerReferences')?.items, {
    apiVersion: text(`(?:${DNS_LABEL}/)?v[1-9]`),
    kind: text('[A-Z][a-z]+'),
    name: text(DNS_LABEL),
    uid: { format: 'uuid' },
  });
  const { properties = {}, ...schema } = refined(node, {
    name: text(`${DNS_LABEL}(?:\\.${DNS_LABEL})?`),
    generateName: text(`${DNS_LABEL}-?`),
    namespace: text(DNS_LABEL),
    uid: { format: 'uuid' },
    resourceVersion: text('[1-9][0-9]*'),
    generation: { minimum: 1 },
    creationTimestamp: settledTime,
    deletionTimestamp: settledTime,
    deletionGracePeriodSeconds: { minimum: 0 },
    labels: { additionalProperties: text(`(?:${NAME_PART})?`) },
    ownerReferences: { items: owner, maxItems: 2 },
    finalizers: { items: qualifiedName },
    managedFields: { maxItems: 2 },
  });
  const { namespace, ...withoutNamespace } = properties;
  return namespaced
    ? { ...schema, properties, required: ['name', 'namespace'] }
    : { ...schema, properties: withoutNamespace, required: ['name'] };
}

/** The schema of a whole object: in the version or, without one, in the hub. */
export function withEnvelope(kind: Kind, version?: KindVersion): SchemaDocument {
  const document = version?.schema ?? kind.hubSchema;
  const root = SchemaNode.of(document);
  const envelope: Record<string, Schema> = {
    ...(version && { apiVersion: { enum: [version.apiVersion] }, kind: { enum: [kind.name] } }),
    metadata: metadataSchema(root.child('metadata'), kind.namespaced),
  };
  const whole: Schema = {
    ...root.schema,
    properties: { ...root.schema.properties, ...envelope },
    required: [...Object.keys(envelope), ...(root.schema.required ?? [])],
  };
  return { root: kind.name, definitions: { ...document.definitions, [kind.name]: whole } };
}
