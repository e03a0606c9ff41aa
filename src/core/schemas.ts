// The schemas of Kubernetes' own types. Only a server whose kinds hold one loads this.
import { ownValue } from '../machinery/json.js';
import { metaDefinitions } from '../machinery/meta/generated/schemas.js';
import { CORE_PREFIX, REF_PREFIX, SchemaNode, valuesOf } from '../machinery/scheme/schema.js';
import type { Definitions, Schema, SchemaDocument } from '../machinery/scheme/schema.js';
import type { BuiltInKind } from './built-in-kind.js';
import { coreDefinitions } from './generated/definitions.js';
import * as kinds from './generated/types.js';

/** Every type of the library that a schema can refer to. */
export const libraryDefinitions: Definitions = { ...metaDefinitions, ...coreDefinitions };

// A name here is a type's, such as `PodSpec`, or that of one of its fields, such as `Container.env`.

/** The schema for one use of the type or the field. */
export function coreSchema(name: string): Schema {
  const [type = '', field] = name.split('.');
  const definition = ownValue(coreDefinitions, CORE_PREFIX + type);
  const schema = field === undefined ? { $ref: REF_PREFIX + CORE_PREFIX + type } : definition?.properties?.[field];
  if (!definition || !schema) throw new Error(`Kubernetes has no ${name} in this release: generate the API again`);
  return schema;
}

const nodes = new Map<string, SchemaNode>();

export function coreNode(name: string): SchemaNode {
  const node = nodes.get(name) ?? new SchemaNode(coreSchema(name), libraryDefinitions);
  nodes.set(name, node);
  return node;
}

/** The schemas of these types of Kubernetes, and of all that they hold. */
export function definitionsFor(names: readonly string[]): Definitions {
  const found: Record<string, Schema> = {};
  const pending = new Set(names.map(coreSchema));
  for (const schema of pending) {
    const name = schema.$ref?.slice(REF_PREFIX.length) ?? '';
    const target = coreDefinitions[name];
    if (target) found[name] = target;
    for (const inner of [target, schema.items, valuesOf(schema), ...Object.values(schema.properties ?? {})]) {
      if (inner) pending.add(inner);
    }
  }
  return found;
}

/** Every kind that the package exports. */
export const builtInKinds: readonly BuiltInKind[] = Object.values(kinds);

/** The schema of one of them, with all that it refers to. Undefined for any other kind. */
export function schemaOf({ apiVersion, kind }: Pick<BuiltInKind, 'apiVersion' | 'kind'>): SchemaDocument | undefined {
  const [name] = Object.entries(kinds).find(([, each]) => each.apiVersion === apiVersion && each.kind === kind) ?? [];
  if (name === undefined) return undefined;
  return { root: CORE_PREFIX + name, definitions: { ...metaDefinitions, ...definitionsFor([name]) } };
}
