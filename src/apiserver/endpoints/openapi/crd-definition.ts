import { mapValues } from '../../../machinery/scheme/copying.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import { META_PREFIX, REF_PREFIX, type Schema } from '../../../machinery/scheme/schema.js';

export type OpenApiVersion = 2 | 3;

const RESOURCE_FIELDS: Readonly<Record<string, Schema>> = {
  apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
  kind: { type: 'string', description: 'The kind of this object.' },
  metadata: { $ref: `${REF_PREFIX}${META_PREFIX}ObjectMeta`, description: 'The standard metadata of an object.' },
};
const INT_OR_STRING: readonly Schema[] = [{ type: 'integer' }, { type: 'string' }];

/** A CRD's own schema as kube-apiserver publishes it. */
export function crdDefinition(root: Schema, openApi: OpenApiVersion): Schema {
  // kubectl would take any field that it is told of for the only ones that are allowed.
  if (openApi === 2 && root['x-kubernetes-preserve-unknown-fields']) return { type: 'object' };
  return withResourceFields(published(root, openApi));
}

/** kubectl finds out from this which field selectors it may offer. */
export const selectableFieldsOf = ({ selectableFields }: KindVersion): object =>
  selectableFields.length > 0
    ? { 'x-kubernetes-selectable-fields': selectableFields.map((fieldPath) => ({ fieldPath })) }
    : {};

const withResourceFields = (schema: Schema): Schema => ({
  ...schema,
  properties: { ...schema.properties, ...RESOURCE_FIELDS },
});

const without = (schema: Schema, keywords: readonly string[]): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));

function published(written: Schema, openApi: OpenApiVersion): Schema {
  const own = without(openApi === 2 ? forV2(written) : withIntOrStringSpelledOut(written), ['example', 'externalDocs']);
  const { properties, items, additionalProperties: values } = own;
  const schema = {
    ...own,
    ...(properties && { properties: mapValues(properties, (each) => published(each, openApi)) }),
    ...(items && { items: published(items, openApi) }),
    ...(typeof values === 'object' && { additionalProperties: published(values, openApi) }),
  };
  const isOpaque = openApi === 2 && schema['x-kubernetes-preserve-unknown-fields'];
  if (!schema['x-kubernetes-embedded-resource'] || isOpaque) return schema;
  return { ...withResourceFields(schema), required: [...new Set([...(schema.required ?? []), 'kind', 'apiVersion'])] };
}

function withIntOrStringSpelledOut(schema: Schema): Schema {
  const { anyOf, allOf = [] } = schema;
  const saysSo = [anyOf, allOf[0]?.anyOf].some((branches) => branches?.[0]?.type === 'integer');
  if (!schema['x-kubernetes-int-or-string'] || saysSo) return schema;
  return anyOf ? { ...schema, allOf: [{ anyOf: INT_OR_STRING }, ...allOf] } : { ...schema, anyOf: INT_OR_STRING };
}

/** Swagger has no junctors and no null. Where it cannot say what is allowed, it says less, so that no client refuses more. */
function forV2(schema: Schema): Schema {
  const isUntyped = schema.nullable ?? schema['x-kubernetes-preserve-unknown-fields'];
  const dropped = ['allOf', 'anyOf', 'oneOf', 'not', 'nullable', 'default', 'required'];
  const kept = without(schema, isUntyped ? [...dropped, 'type', 'properties', 'items'] : dropped);
  const mayBeNull = (name: string) => {
    const field = kept.properties?.[name] ?? kept.additionalProperties;
    return typeof field === 'object' && field.nullable === true;
  };
  const required = schema.required?.filter((name) => !mayBeNull(name)) ?? [];
  return required.length > 0 ? { ...kept, required } : kept;
}
