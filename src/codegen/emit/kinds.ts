import { dirname, join } from 'node:path';
import {
  fieldNamed,
  reachableFrom,
  type Api,
  type ApiKind,
  type KindInVersion,
  type ObjectType,
  type TypeSet,
  type Version,
} from '../model.js';
import { camelCase, conversionName, handDefaulterName, pascalCase } from '../names.js';
import { hasNumbers } from '../protobuf/messages.js';
import { copierName } from './copies.js';
import { allColumns } from './crds.js';
import { defaulterName } from './defaulters.js';
import { messageName } from './messages.js';
import { schemaName } from './schemas.js';
import type { SourceFile } from './source-file.js';
import { braces, entries, literal } from './syntax.js';

/** A generated file of the hub or of a version. */
export type Part = 'schemas' | 'copy' | 'defaults' | 'conversions' | 'messages';

export const partPath = (folder: string, set: TypeSet, part: Part): string => join(folder, set.name, `${part}.ts`);

const importPart = (file: SourceFile, set: TypeSet, part: Part): string =>
  file.import(set.name + pascalCase(part), partPath(dirname(file.path), set, part));

/** Exports `kinds` and `scheme`, which tie the other generated files together. */
export function emitKinds(file: SourceFile, api: Api): void {
  for (const kind of api.kinds) addKind(file, api, kind);
  file.add(
    `export const kinds = ${braces(api.kinds.map((kind) => `${kind.hub.name}: ${constantOf(kind)}`))} as const;`,
  );
  file.add(`export const scheme = new ${file.runtime('Scheme')}(Object.values(kinds));`);
}

const constantOf = ({ hub }: ApiKind): string => `${camelCase(hub.name)}Kind`;

function addKind(file: SourceFile, api: Api, kind: ApiKind): void {
  const { hub, plural, singular, namespaced, shortNames, categories, storageVersion } = kind;
  const hubType = file.typeName(api.hub, hub);
  const versions = kind.versions.map((version) => addVersion(file, hubType, version));
  const hasStatus = fieldNamed(hub, 'status') !== undefined;
  const members = [
    ...entries({ group: api.group, name: hub.name, plural, singular, namespaced, shortNames, categories, hasStatus }),
    `hubSchema: ${importPart(file, api.hub, 'schemas')}.${schemaName(hub)}`,
    `versions: [${versions.join(', ')}]`,
    ...entries({ storageVersion }),
    `copy: ${importPart(file, api.hub, 'copy')}.${copierName(hub)}`,
  ];
  file.add(`const ${constantOf(kind)}: ${file.runtimeType('Kind')}<${hubType}> = ${braces(members)};`);
}

/** Gives the name of the constant that it adds. */
function addVersion(
  file: SourceFile,
  hubType: string,
  { version, type, printerColumns, ...facts }: KindInVersion,
): string {
  const constant = camelCase(type.name) + pascalCase(version.name);
  const members = [
    ...entries({ name: version.name, apiVersion: version.apiVersion, isHub: type.isHubKind || undefined, ...facts }),
    ...(printerColumns.length > 0
      ? [`printerColumns: ${file.runtime('printerColumnsOf')}(${literal(allColumns({ ...facts, printerColumns }))})`]
      : []),
    `schema: ${importPart(file, version, 'schemas')}.${schemaName(type)}`,
    ...(hasNumbers(type) ? [`protobuf: ${importPart(file, version, 'messages')}.${messageName(type)}`] : []),
    ...handWrittenOf(file, version, type),
    ...(isTouchedByHand(version, type) ? [] : ['keepsMetadata: true']),
    `setDefaults: ${importPart(file, version, 'defaults')}.${defaulterName(type)}`,
    `toHub: ${importPart(file, version, 'conversions')}.${conversionName(type.name, 'ToHub')}`,
    `fromHub: ${importPart(file, version, 'conversions')}.${conversionName(type.name, 'FromHub')}`,
    `copy: ${importPart(file, version, 'copy')}.${copierName(type)}`,
  ];
  const declaredType = `${file.runtimeType('KindVersion')}<${hubType}, ${file.typeName(version, type)}>`;
  file.add(`const ${constant}: ${declaredType} = ${braces(members)};`);
  return constant;
}

const isTouchedByHand = ({ handDefaulted, counterparts }: Version, kind: ObjectType): boolean =>
  handDefaulted.has(kind) ||
  counterparts.some(
    ({ versioned, toHub, fromHub }) => versioned === kind && (toHub.handWritten || fromHub.handWritten),
  );

function handWrittenOf(file: SourceFile, version: Version, kind: ObjectType): string[] {
  const types = reachableFrom(kind);
  const defaults = types
    .filter((type) => version.handDefaulted.has(type))
    .map(({ name }) => `${file.import(`${version.name}OwnDefaults`, version.defaultsFile)}.${handDefaulterName(name)}`);
  const conversions = version.counterparts
    .filter(({ versioned }) => types.includes(versioned))
    .flatMap(({ toHub, fromHub }) => [toHub, fromHub].filter(({ handWritten }) => handWritten))
    .map(({ name }) => `${file.import(`${version.name}OwnConversions`, version.conversionsFile)}.${name}`);
  if (defaults.length + conversions.length === 0) return [];
  const members = [`defaults: [${defaults.join(', ')}]`, `conversions: [${conversions.join(', ')}]`];
  if (version.handDefaulted.has(kind)) members.push('seesMetadata: true');
  return [`handWritten: { ${members.join(', ')} }`];
}
