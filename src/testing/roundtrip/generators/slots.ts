import { MAX_OBJECT_DEPTH } from '../../../machinery/codec/document.js';
import {
  REF_PREFIX,
  SchemaNode,
  type Schema,
  type SchemaDocument,
  valuesOf,
} from '../../../machinery/scheme/schema.js';
import { unionOf, type Union } from '../../../machinery/scheme/union.js';

/** A place for a value in an object. Unlike a schema, a tree of slots ends. */
export interface Slot {
  /** Such as `spec.ports[*].name`, where `[*]` is any item of a list or any value of a map. */
  readonly path: string;
  readonly node: SchemaNode;
  readonly schema: Schema;
  readonly optional: boolean;
  /** Whether its type is one that it lies within. */
  readonly recursive: boolean;
  readonly fields: ReadonlyMap<string, Slot>;
  /** A member requires just what must be there. Where recursion ends, the members that would go on are left out. */
  readonly union?: Union;
  /** The items of a list or the values of a map. Absent where recursion ends, and so they stay empty. */
  readonly element?: Slot;
}

/** How often recursion comes round. The last time, only what is required gets a slot. */
const MAX_RECURSIONS = 3;

/** A hub object has been through defaulting, so with `isDefaulted` a field that has a default is always there. */
export function slotsOf({ root, definitions }: SchemaDocument, { isDefaulted = false } = {}): Slot {
  function slotFor(declared: Schema, path: string, optional: boolean, within: readonly string[]): Slot {
    if (within.length > MAX_OBJECT_DEPTH) throw new Error(`cannot generate ${root}: a type requires itself`);
    const { $ref } = declared;
    const node = new SchemaNode(declared, definitions);
    const schema = node.isResource ? withTypeMeta(node.schema) : node.schema;
    const union = unionOf(node.schema);
    const types = $ref === undefined ? within : [...within, $ref];
    const isLast = types.length - new Set(types).size >= MAX_RECURSIONS;

    const isAlwaysSet = (name: string) => isDefaulted && schema.properties?.[name]?.default !== undefined;
    const fields = new Map<string, Slot>();
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      const isInAll = union?.members.every((member) => member.fields.includes(name)) ?? true;
      const required = schema.required?.includes(name) === true || (isInAll && isAlwaysSet(name));
      const isNeeded = union?.members.some((member) => member.required.includes(name)) === true || isAlwaysSet(name);
      const canEnd = isNeeded && !types.includes((field.items ?? valuesOf(field) ?? field).$ref ?? '');
      if (!required && !canEnd && isLast && fields.size >= (schema.minProperties ?? 0)) continue;
      fields.set(name, slotFor(field, path ? `${path}.${name}` : name, !required, types));
    }
    const members = union?.members
      .map((member) => ({ ...member, required: [...member.required, ...member.fields.filter(isAlwaysSet)] }))
      .filter(({ required }) => required.every((name) => fields.has(name)));
    const staysEmpty = isLast && !schema.minItems && !schema.minProperties;
    const element = staysEmpty ? undefined : (schema.items ?? valuesOf(schema));
    return {
      path,
      node,
      schema,
      optional,
      recursive: $ref !== undefined && within.includes($ref),
      fields,
      union: union && members && { ...union, members },
      element: element && slotFor(element, `${path}[*]`, false, types),
    };
  }

  return slotFor({ $ref: REF_PREFIX + root }, '', false, []);
}

/** An embedded resource must say what it is. The kind's own metadata is enough of a trial for metadata. */
function withTypeMeta(schema: Schema): Schema {
  const { metadata: _metadata, ...properties } = schema.properties ?? {};
  const { required = [] } = schema;
  return {
    ...schema,
    properties: {
      ...properties,
      apiVersion: { type: 'string', enum: properties.apiVersion?.enum ?? ['v1', 'example.com/v1'] },
      kind: { type: 'string', enum: properties.kind?.enum ?? ['ConfigMap', 'Example'] },
      ...(required.includes('metadata') && { metadata: { type: 'object', properties: {} } }),
    },
    required: [...required, 'apiVersion', 'kind'],
  };
}
