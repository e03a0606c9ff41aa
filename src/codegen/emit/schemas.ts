import { coreNameWithin, isKind, reachableFrom, type ObjectType, type TypeSet } from '../model.js';
import { camelCase } from '../names.js';
import { objectSchema } from './json-schema.js';
import type { SourceFile } from './source-file.js';
import { braces, literal } from './syntax.js';

export const schemaName = ({ name }: ObjectType): string => `${camelCase(name)}Schema`;

const definitionName = ({ name }: ObjectType): string => `${camelCase(name)}Definition`;

const named = (types: readonly ObjectType[]): ObjectType[] => types.filter(({ inline }) => !inline);

const definitionEntries = (set: TypeSet, types: readonly ObjectType[]): string[] =>
  named(types).map((type) => `${literal(set.definitionPrefix + type.name)}: ${definitionName(type)}`);

function addDefinitions(file: SourceFile, { types, definitionPrefix }: TypeSet): void {
  for (const type of named(types)) {
    const schema = literal(objectSchema(type, definitionPrefix));
    file.add(`const ${definitionName(type)}: ${file.runtimeType('Schema')} = ${schema};`);
  }
}

/** Exports a schema document for each kind. */
export function emitSchemas(file: SourceFile, set: TypeSet): void {
  addDefinitions(file, set);
  for (const kind of set.types.filter(isKind)) {
    const types = reachableFrom(kind);
    const core = new Set(types.flatMap(({ fields }) => fields.flatMap(({ value }) => coreNameWithin(value) ?? [])));
    const definitions = [
      `...${file.runtime('metaDefinitions')}`,
      ...(core.size > 0 ? [`...${file.coreRuntime('definitionsFor')}(${literal([...core])})`] : []),
      ...definitionEntries(set, types),
    ];
    const document = braces([
      `root: ${literal(set.definitionPrefix + kind.name)}`,
      `definitions: ${braces(definitions)}`,
    ]);
    file.add(`export const ${schemaName(kind)}: ${file.runtimeType('SchemaDocument')} = ${document};`);
  }
}

export function emitMetaDefinitions(file: SourceFile, meta: TypeSet): void {
  addDefinitions(file, meta);
  const definitions = braces(definitionEntries(meta, meta.types));
  file.add(
    `/** The schemas that every kind refers to. */\nexport const metaDefinitions: ${file.runtimeType('Definitions')} = ${definitions};`,
  );
}
