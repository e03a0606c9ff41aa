import { REF_PREFIX, type Schema } from '../../machinery/scheme/schema.js';
import { reachableFrom, type ObjectType } from '../model.js';
import { objectSchema } from './json-schema.js';

/** A kind's schema as a CRD must have it: with no references, no patch strategies and no rules for the metadata. */
export function structuralSchema(kind: ObjectType): Schema {
  const named = new Map(reachableFrom(kind).map((type) => [REF_PREFIX + type.name, objectSchema(type, '')]));

  function inline(schema: Schema, enclosing: readonly string[]): Schema {
    const { $ref, 'x-kubernetes-patch-strategy': _strategy, 'x-kubernetes-patch-merge-key': _key, ...rest } = schema;
    if ($ref !== undefined) {
      const target = named.get($ref);
      // The one type from outside the API is ObjectMeta, which kube-apiserver knows.
      if (target === undefined) return { type: 'object' };
      // A type that holds itself cannot be written out, so its inner levels go unchecked.
      if (enclosing.includes($ref)) return { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
      return inline({ ...target, ...withoutUndefined(rest) }, [...enclosing, $ref]);
    }
    const { items, additionalProperties, properties } = rest;
    return {
      ...rest,
      items: items && inline(items, enclosing),
      additionalProperties: additionalProperties && inline(additionalProperties, enclosing),
      properties:
        properties &&
        Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, inline(field, enclosing)])),
    };
  }

  return inline({ $ref: REF_PREFIX + kind.name }, []);
}

const withoutUndefined = (schema: Schema): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
