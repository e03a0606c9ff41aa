import type { JsonValue } from '../meta/scalars.js';

/**
 * The part of JSON Schema that Kubernetes uses, with its extensions. Decoding, validation, patches, OpenAPI and the
 * fuzzer all read this one model.
 */
export interface Schema {
  /** `#/definitions/NAME`. Only named object types are referred to; keywords beside it describe the field. */
  readonly $ref?: string;
  /** Absent on a reference and on a value that may have several types. */
  readonly type?: 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean';
  readonly description?: string;
  readonly format?: string;
  readonly default?: JsonValue;
  readonly nullable?: boolean;

  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  /** The values of a map. */
  readonly additionalProperties?: Schema;
  readonly items?: Schema;

  readonly enum?: readonly (string | number)[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;

  /** These add conditions on the value. They declare no field, and have no say in pruning or defaults. */
  readonly allOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;

  /** A list without one is atomic. */
  readonly 'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  /** An object or a map without one is granular. */
  readonly 'x-kubernetes-map-type'?: 'atomic' | 'granular';
  /** `merge`, `retainKeys` or both, joined by a comma. */
  readonly 'x-kubernetes-patch-strategy'?: string;
  readonly 'x-kubernetes-patch-merge-key'?: string;
  readonly 'x-kubernetes-preserve-unknown-fields'?: true;
  readonly 'x-kubernetes-int-or-string'?: true;
  /** The value is a whole object of some kind, with its own `apiVersion`, `kind` and `metadata`. */
  readonly 'x-kubernetes-embedded-resource'?: true;
  readonly 'x-kubernetes-validations'?: readonly ValidationRule[];
}

/** A rule in CEL, about the value that its schema describes. */
export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly reason?: 'FieldValueInvalid' | 'FieldValueForbidden' | 'FieldValueRequired' | 'FieldValueDuplicate';
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

/** Named types, by their OpenAPI name: `com.example.group.v1.Thing`. */
export type Definitions = Readonly<Record<string, Schema>>;

/** One type, with every type that it refers to. */
export interface SchemaDocument {
  /** A key of `definitions`. */
  readonly root: string;
  readonly definitions: Definitions;
}

export const REF_PREFIX = '#/definitions/';
export const META_PREFIX = 'io.k8s.apimachinery.pkg.apis.meta.v1.';

/** A schema with its references followed, for walking beside a value. Children are made on demand: types may recurse. */
export class SchemaNode {
  readonly schema: Schema;
  readonly #definitions: Definitions;
  readonly #children = new Map<Schema, SchemaNode>();
  readonly #fields: ReadonlyMap<string, Schema>;

  static of({ root, definitions }: SchemaDocument): SchemaNode {
    return new SchemaNode({ $ref: REF_PREFIX + root }, definitions);
  }

  constructor(schema: Schema, definitions: Definitions) {
    this.schema = dereference(schema, definitions);
    this.#definitions = definitions;
    this.#fields = new Map(Object.entries(this.schema.properties ?? {}));
  }

  /** Whether any content is allowed here, and kept as it was sent. */
  get isFreeForm(): boolean {
    return this.schema['x-kubernetes-preserve-unknown-fields'] === true;
  }

  get items(): SchemaNode | undefined {
    return this.#node(this.schema.items);
  }

  /** The node for a declared field or a map's value; undefined for an unknown field and inside free-form data. */
  child(key: string): SchemaNode | undefined {
    return this.#node(this.#fields.get(key) ?? this.schema.additionalProperties);
  }

  #node(schema: Schema | undefined): SchemaNode | undefined {
    if (schema === undefined) return undefined;
    let node = this.#children.get(schema);
    if (node === undefined) {
      node = new SchemaNode(schema, this.#definitions);
      this.#children.set(schema, node);
    }
    return node;
  }
}

function dereference(schema: Schema, definitions: Definitions): Schema {
  const { $ref, ...beside } = schema;
  if ($ref === undefined) return schema;
  const target = definitions[$ref.slice(REF_PREFIX.length)];
  if (target === undefined) throw new Error(`the schema refers to ${$ref}, which is not defined`);
  return { ...target, ...beside };
}
