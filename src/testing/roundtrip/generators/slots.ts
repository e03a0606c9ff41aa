import { MAX_OBJECT_DEPTH } from '../../../machinery/codec/document.js';
import {
  REF_PREFIX,
  SchemaNode,
  type Schema,
  type SchemaDocument,
  valuesOf,
} from '../../../machinery/scheme/schema.js';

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
    const { schema } = node;
    const types = $ref === undefined ? within : [...within, $ref];
    const isLast = types.length - new Set(types).size >= MAX_RECURSIONS;

    const fields = new Map<string, Slot>();
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      const required = schema.required?.includes(name) === true || (isDefaulted && field.default !== undefined);
      if (!required && isLast && fields.size >= (schema.minProperties ?? 0)) continue;
      fields.set(name, slotFor(field, path ? `${path}.${name}` : name, !required, types));
    }
    const staysEmpty = isLast && !schema.minItems && !schema.minProperties;
    const element = staysEmpty ? undefined : (schema.items ?? valuesOf(schema));
    return {
      path,
      node,
      schema,
      optional,
      recursive: $ref !== undefined && within.includes($ref),
      fields,
      element: element && slotFor(element, `${path}[*]`, false, types),
    };
  }

  return slotFor({ $ref: REF_PREFIX + root }, '', false, []);
}
