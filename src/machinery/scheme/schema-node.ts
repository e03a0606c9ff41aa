import { REF_PREFIX, type Definitions, type Schema, type SchemaDocument } from './schema.js';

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
