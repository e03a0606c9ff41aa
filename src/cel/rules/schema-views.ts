// The value of `self`: JSON, read as its schema says.
import { isList, isRecord, jsonEqual, ownValue } from '../../machinery/json.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';
import { fail, noSuchOverload } from '../errors.js';
import type { Meter } from '../meter.js';
import { CelMap } from '../values/collections.js';
import { equals } from '../values/comparison.js';
import { listView, RecordView, untypedView, type View } from '../values/json-view.js';
import type { Value } from '../values/value.js';
import { escapeName, keysByName } from './field-names.js';
import { traitsOf } from './list-types.js';
import { fieldsOf } from './schema-types.js';
import { textReader } from './text-formats.js';

/** A stored object may not fit a schema that has changed since, which is an error only for a rule that reads it. */
export function viewOfSchema(node: SchemaNode): View {
  let view: View | undefined;
  return (json) => {
    if (json !== null) return (view ??= viewByType(node))(json);
    const { nullable, type } = node.schema;
    return nullable || type === undefined ? null : fail('invalid data, got null for schema with nullable=false');
  };
}

const GO_TYPES: Readonly<Record<string, string>> = {
  string: 'string',
  boolean: 'bool',
  object: 'map[string]interface {}',
};

function unfit(expected: string, json: unknown): never {
  const number = Number.isInteger(json) ? 'int64' : 'float64';
  return fail(
    `invalid data, expected ${expected}, got ${isList(json) ? '[]interface {}' : (GO_TYPES[typeof json] ?? number)}`,
  );
}

const asInt = (json: unknown): bigint | undefined =>
  typeof json === 'number' && Number.isInteger(json) ? BigInt(json) : undefined;

function viewByType(node: SchemaNode): View {
  const { schema, items } = node;
  if (schema['x-kubernetes-int-or-string']) {
    const problem = 'invalid data, expected XIntOrString value to be either a string or integer';
    return (json) => (typeof json === 'string' ? json : (asInt(json) ?? fail(problem)));
  }
  switch (schema.type) {
    case 'boolean':
      return (json) => (typeof json === 'boolean' ? json : unfit('bool', json));
    case 'integer':
      return (json) => asInt(json) ?? unfit('int', json);
    case 'number':
      return (json) => (typeof json === 'number' ? json : unfit('float', json));
    case 'string': {
      const read = textReader(schema.format);
      return (json) => (typeof json === 'string' ? read(json) : unfit('string', json));
    }
    case 'array': {
      const [itemView, traits] = [items ? viewOfSchema(items) : untypedView, traitsOf(schema)];
      const problem = 'invalid data, expected an array for the provided schema with type=array';
      return (json) => (isList(json) ? listView(json, itemView, traits) : fail(problem));
    }
    case 'object': {
      const view = recordViewOf(node);
      const problem = 'invalid data, expected a map for the provided schema with type=object';
      return (json) => (isRecord(json) ? view(json) : fail(problem));
    }
    case undefined:
      return untypedView;
  }
}

function recordViewOf(node: SchemaNode): (json: Record<string, unknown>) => CelMap {
  if (node.values) {
    const view = viewOfSchema(node.values);
    const viewOf = (): View => view;
    return (json) => new RecordView(json, viewOf);
  }
  const views = new Map(Array.from(fieldsOf(node), ([key, field]) => [key, viewOfSchema(field)]));
  const shape = { views, keys: keysByName([...views.keys()]), viewOf: (key: string) => views.get(key) ?? untypedView };
  return (json) => new ObjectView(json, shape);
}

interface Shape {
  readonly views: ReadonlyMap<string, View>;
  /** By the names that rules use. */
  readonly keys: ReadonlyMap<string, string>;
  readonly viewOf: (key: string) => View;
}

/** An object with declared fields. A field that is null counts as absent, and unknown fields count only in `==`. */
class ObjectView extends CelMap {
  readonly #fields: RecordView;
  readonly #shape: Shape;

  constructor(json: Readonly<Record<string, unknown>>, shape: Shape) {
    super();
    this.#fields = new RecordView(json, shape.viewOf);
    this.#shape = shape;
  }

  override get size(): number {
    return this.#fields.size;
  }

  get(name: Value): Value | undefined {
    const key = typeof name === 'string' ? this.#shape.keys.get(name) : undefined;
    return key === undefined || (this.#fields.json[key] ?? null) === null ? undefined : this.#fields.get(key);
  }

  keys(): string[] {
    return this.#fields.keys().flatMap((key) => (this.#shape.views.has(key) ? (escapeName(key) ?? key) : []));
  }

  /** It goes by the keys as they are written, which are also those of an optional `oldSelf`. */
  override equalsMap(other: CelMap, meter: Meter): boolean | undefined {
    const [ours, theirs] = [this.#fields, other instanceof ObjectView ? other.#fields : other];
    if (!(theirs instanceof RecordView)) return undefined;
    if (ours.size !== theirs.size) return false;
    return ours.keys().every((key) => {
      const [a, b] = [ours.json[key], ownValue(theirs.json, key)];
      if (!this.#shape.views.has(key)) {
        // Kubernetes compares an unknown field only if both sides have it.
        return theirs === other ? noSuchOverload() : b === undefined || jsonEqual(a, b);
      }
      if (b === null && theirs === other) return false;
      if (a === null || b === null || b === undefined) return a === (b ?? null);
      return equals(ours.get(key) ?? null, theirs.get(key) ?? null, meter) === true;
    });
  }
}
