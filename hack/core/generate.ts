// Writes the text of src/core/generated. Only names, types and merge rules are taken over, and no description.
import { join } from 'node:path';
import { braces, entries, key, literal } from '../../src/codegen/emit/syntax.js';
import { camelCase } from '../../src/codegen/names.js';
import type { Output } from '../../src/codegen/output.js';
import { jsonEqual } from '../../src/machinery/json.js';
import { CORE_PREFIX, valuesOf, type Schema } from '../../src/machinery/scheme/schema.js';
import type { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { catalogOf, shortNameOf, type CoreType } from './catalog.js';
import { readCluster } from './read-cluster.js';
import { SCALARS, schemasOf } from './schemas.js';

const MARK = "// Code generated from kube-apiserver's OpenAPI by hack/update-core. DO NOT EDIT.";

type Types = readonly (readonly [CoreType, Schema])[];

export async function generateCore(client: HttpsClient): Promise<Output> {
  const cluster = await readCluster(client);
  const types = [...schemasOf(catalogOf(cluster), cluster)];
  const folder = join(import.meta.dirname, '../../src/core/generated');
  const file = (name: string, blocks: string[]): [string, string] => [
    join(folder, name),
    `${[MARK, ...blocks].join('\n\n')}\n`,
  ];
  return {
    folder,
    files: new Map([file('types.ts', typesFile(types)), file('definitions.ts', definitionsFile(types))]),
  };
}

const scalarNameOf = (schema: Schema): string | undefined =>
  Object.entries(SCALARS).find(([, scalar]) => jsonEqual(scalar, schema))?.[0];

const typesFile = (types: Types): string[] => [
  `import type { Condition } from '../../machinery/meta/condition.js';
import type { Int32, Int64, IntOrString, JsonObject, JsonValue, Quantity, Time } from '../../machinery/meta/scalars.js';
import type { ObjectMeta } from '../../machinery/meta/types.js';
import type { BuiltInKind } from '../built-in-kind.js';`,
  ...types.filter(([{ name }]) => name !== 'Condition').map(([type, schema]) => declaration(type, schema)),
];

function declaration({ name, description, resource }: CoreType, { properties = {}, required = [] }: Schema): string {
  const fields = Object.entries(properties).map(
    ([field, schema]) => `  ${key(field)}${required.includes(field) ? '' : '?'}: ${typeOf(schema)};`,
  );
  const constant =
    resource && `export const ${name}: BuiltInKind<${name}, ${resource.namespaced}> = ${literal(resource)};`;
  return [`/** ${description} */`, `export interface ${name} {`, ...fields, '}', ...(constant ? [constant] : [])].join(
    '\n',
  );
}

function typeOf(schema: Schema): string {
  const { $ref, type, items, enum: choices } = schema;
  const values = valuesOf(schema);
  if ($ref !== undefined) return shortNameOf($ref);
  if (items) return items.enum ? `(${typeOf(items)})[]` : `${typeOf(items)}[]`;
  if (values) return `Record<string, ${typeOf(values)}>`;
  if (choices) return choices.map(literal).join(' | ');
  const scalar = scalarNameOf(schema) ?? (type === 'integer' ? 'Int64' : type);
  if (scalar === undefined || scalar === 'object') throw new Error(`there is no type for ${JSON.stringify(schema)}`);
  return scalar;
}

const definitionsFile = (types: Types): string[] => [
  `import { CORE_PREFIX, REF_PREFIX, type Definitions, type Schema } from '../../machinery/scheme/schema.js';`,
  [
    'const ref = (name: string): Schema => ({ $ref: REF_PREFIX + CORE_PREFIX + name });',
    ...Object.entries(SCALARS).map(([name, schema]) => `const ${camelCase(name)}: Schema = ${literal(schema)};`),
  ].join('\n'),
  `export const coreDefinitions: Definitions = {\n${types.map(([{ name }, schema]) => definition(name, schema)).join('')}};`,
];

function definition(name: string, { properties = {}, ...keywords }: Schema): string {
  const fields = Object.entries(properties).map(([field, schema]) => `    ${key(field)}: ${expression(schema)},\n`);
  return `  ${key(CORE_PREFIX + name)}: { ${entries(keywords).join(', ')}, properties: {\n${fields.join('')}  } },\n`;
}

function expression(schema: Schema): string {
  const scalar = scalarNameOf(schema);
  if (scalar !== undefined) return camelCase(scalar);
  const { items, additionalProperties: _values, ...keywords } = schema;
  const [values, members] = [valuesOf(schema), entries(keywords)];
  if (schema.$ref !== undefined && members.length === 1) return `ref(${literal(shortNameOf(schema.$ref))})`;
  if (items) members.splice(1, 0, `items: ${expression(items)}`);
  if (values) members.splice(1, 0, `additionalProperties: ${expression(values)}`);
  return braces(members);
}
