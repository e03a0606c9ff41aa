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
  /** The values of a map. Only a CRD says `true`, for values of any type, or `false`, for none. */
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;

  readonly enum?: readonly JsonValue[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly minItems?: number;
  readonly maxItems?: number;
  /** Said of a keyed list in which Kubernetes takes a key twice, as it does in a container's `env`. A CRD does not. */
  readonly uniqueItems?: false;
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
  /** It is a CRD's schema, as it was written, and is read as Kubernetes reads one. */
  readonly isCustom?: true;
}

export const REF_PREFIX = '#/definitions/';
export const META_PREFIX = 'io.k8s.apimachinery.pkg.apis.meta.v1.';
/** Not kube-apiserver's own names: a client that merges OpenAPI documents must not take these schemas for its. */
export const CORE_PREFIX = 'io.k8s.builtin.';

export const OBJECT_META: Schema = { $ref: `${REF_PREFIX}${META_PREFIX}ObjectMeta` };

/** What every resource has, whatever a CRD declares. */
const RESOURCE_FIELDS = new Map<string, Schema>([
  ['apiVersion', { type: 'string' }],
  ['kind', { type: 'string' }],
  ['metadata', OBJECT_META],
]);

export const isResourceField = (key: string): boolean => RESOURCE_FIELDS.has(key);

/** The schema of a map's values. */
export const valuesOf = ({ additionalProperties }: Schema): Schema | undefined =>
  typeof additionalProperties === 'object' ? additionalProperties : undefined;

export const conditionsOf = ({ allOf = [], anyOf = [], oneOf = [], not }: Schema): Schema[] => [
  ...allOf,
  ...anyOf,
  ...oneOf,
  ...(not ? [not] : []),
];

/** The fields of the value itself that its conditions speak of. */
export const fieldsNamedBy = (schema: Schema): string[] =>
  conditionsOf(schema).flatMap((condition) => [
    ...(condition.required ?? []),
    ...Object.keys(condition.properties ?? {}),
    ...fieldsNamedBy(condition),
  ]);

/** A schema with its references followed, for walking beside a value. Children are made on demand: types may recurse. */
export class SchemaNode {
  readonly schema: Schema;
  /** It is part of a CRD's own schema. */
  readonly isCustom: boolean;
  /** It is the root of a CRD's schema, or a resource that is embedded there. */
  readonly isResource: boolean;
  readonly #definitions: Definitions;
  readonly #children = new Map<Schema, SchemaNode>();
  readonly #fields: ReadonlyMap<string, Schema>;
  readonly #keywords = new Map<keyof Schema, boolean>();

  static of({ root, definitions, isCustom }: SchemaDocument): SchemaNode {
    return new SchemaNode({ $ref: REF_PREFIX + root }, definitions, { isCustom, isResource: isCustom });
  }

  constructor(schema: Schema, definitions: Definitions, { isCustom = false, isResource = false } = {}) {
    this.schema = dereference(schema, definitions);
    this.isCustom = isCustom;
    this.isResource = isResource || this.schema['x-kubernetes-embedded-resource'] === true;
    this.#definitions = definitions;
    this.#fields = new Map(Object.entries(this.schema.properties ?? {}));
  }

  /** Whether unknown fields are kept here as they were sent. */
  get isFreeForm(): boolean {
    return this.schema['x-kubernetes-preserve-unknown-fields'] === true;
  }

  get items(): SchemaNode | undefined {
    return this.schema.items && this.#node(this.schema.items);
  }

  /** The node for a map's values. */
  get values(): SchemaNode | undefined {
    const schema = valuesOf(this.schema);
    return schema && this.#node(schema);
  }

  /** The node for a declared field or a map's value; undefined for an unknown field and inside free-form data. */
  declared(key: string): SchemaNode | undefined {
    const schema = this.#fields.get(key);
    return schema ? this.#node(schema) : this.values;
  }

  /** Like `declared`, but a resource's own fields, such as its metadata, have the types that they have everywhere. */
  child(key: string): SchemaNode | undefined {
    const standard = this.isResource ? RESOURCE_FIELDS.get(key) : undefined;
    return standard ? this.#node(standard, false) : this.declared(key);
  }

  /** The node for one of its `allOf`, `anyOf`, `oneOf` or `not`. */
  condition(schema: Schema): SchemaNode {
    return this.#node(schema);
  }

  /** Whether the keyword is here, or on any field or item below. It lets a walk pass by the rest. */
  uses(keyword: keyof Schema): boolean {
    let isUsed = this.#keywords.get(keyword);
    if (isUsed === undefined) {
      isUsed = reaches(this.schema, keyword, this.#definitions, new Set());
      this.#keywords.set(keyword, isUsed);
    }
    return isUsed;
  }

  #node(schema: Schema, isCustom = this.isCustom): SchemaNode {
    let node = this.#children.get(schema);
    if (node === undefined) {
      node = new SchemaNode(schema, this.#definitions, { isCustom });
      this.#children.set(schema, node);
    }
    return node;
  }
}

function reaches(
  start: Schema | undefined,
  keyword: keyof Schema,
  definitions: Definitions,
  seen: Set<Schema>,
): boolean {
  if (start === undefined || seen.has(start)) return false;
  seen.add(start);
  const schema = dereference(start, definitions);
  const below = [schema.items, valuesOf(schema), ...Object.values(schema.properties ?? {})];
  return schema[keyword] !== undefined || below.some((each) => reaches(each, keyword, definitions, seen));
}

function dereference(schema: Schema, definitions: Definitions): Schema {
  const { $ref, ...beside } = schema;
  if ($ref === undefined) return schema;
  const target = definitions[$ref.slice(REF_PREFIX.length)];
  if (target === undefined) throw new Error(`the schema refers to ${$ref}, which is not defined`);
  return { ...target, ...beside };
}
