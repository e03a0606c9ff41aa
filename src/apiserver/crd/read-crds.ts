import { fileURLToPath } from 'node:url';
import { invalid, quote } from '../../machinery/errors/field-errors.js';
import { within } from '../../machinery/errors/within.js';
import { cloneJson, isList, isRecord, jsonEqual, valueAt } from '../../machinery/json.js';
import { silentLogger, type Logger } from '../../machinery/logger.js';
import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import type { SourceFile } from '../config/files.js';
import { compareKeys } from '../storage/key-range.js';
import { documentsOf, joinParts, readCrdFiles } from './crd-files.js';
import { decodeCrd } from './validation/decode.js';
import { validateCrd } from './validation/definition.js';

const CRD = { group: 'apiextensions.k8s.io', name: 'CustomResourceDefinition' };
const API_VERSION = `${CRD.group}/v1`;

/** A file or a folder, or a document that is already parsed. */
export type CrdSource = string | URL | object;

interface Found<T = unknown> {
  readonly file: string;
  readonly content: T;
}

/** The CRDs in the sources, by name and with their defaults. Throws, with the file, for one that Kubernetes would refuse. */
export async function readCrds(sources: readonly CrdSource[], log = silentLogger): Promise<CustomResourceDefinition[]> {
  if (sources.length === 0) throw new Error('name at least one file or folder of CRDs');
  const documents: Found[][] = [];
  const places: string[] = [];
  for (const [index, source] of sources.entries()) {
    const path = source instanceof URL ? fileURLToPath(source) : source;
    const file = typeof path === 'string' ? path : `source ${index + 1}`;
    places.push(file);
    if (typeof path !== 'string') documents.push([{ file, content: cloneJson(path) }]);
    else documents.push(parse(await within(`cannot read CRDs from ${path}`, () => readCrdFiles(path)), log));
  }
  const crds = await crdsAmong(documents.flat(), log);
  if (crds.length === 0) throw new Error(`there is no CustomResourceDefinition in ${places.join(' or ')}`);
  log.info({ crds: crds.length }, 'read the CRDs');
  return crds;
}

/** The same for files that are in memory. It may give none. */
export const crdsIn = async (files: readonly SourceFile[]): Promise<CustomResourceDefinition[]> =>
  crdsAmong(parse(files, silentLogger), silentLogger);

const parse = (files: readonly SourceFile[], log: Logger): Found[] =>
  joinParts(files).flatMap((source) => {
    const file = source.path;
    const warn = (problem: string) => log.warn({ file, problem }, 'ignoring a part of a file of CRDs');
    return within(file, () => documentsOf(source, warn)).map((content) => ({ file, content }));
  });

async function crdsAmong(documents: readonly Found[], log: Logger): Promise<CustomResourceDefinition[]> {
  const byName = new Map<string, Found<CustomResourceDefinition>>();
  for (const { file, content } of documents) {
    for (const object of objectsIn(content)) {
      const [kind, name] = [valueAt(object, ['kind']), valueAt(object, ['metadata', 'name'])];
      if (!isRecord(object) || kind !== CRD.name) {
        log.info({ file, kind, name }, 'passing over a document that is not a CRD');
        continue;
      }
      const warn = (problem: string) => log.warn({ file, crd: name, problem }, 'ignoring a part of a CRD');
      const crd = await within(file, () => checked(object, warn));
      const earlier = byName.get(crd.metadata.name);
      if (earlier && !jsonEqual(earlier.content.spec, crd.spec)) {
        throw new Error(`${file}: ${CRD.name} ${quote(name)} differs from the one of that name in ${earlier.file}`);
      }
      byName.set(crd.metadata.name, earlier ?? { file, content: crd });
    }
  }
  refuseConflicts([...byName.values()]);
  return [...byName].sort(([a], [b]) => compareKeys(a, b)).map(([, { content }]) => content);
}

/** Opens lists. The items of a CustomResourceDefinitionList need not say what they are. */
function objectsIn(document: unknown): unknown[] {
  if (isList(document)) return document.flatMap(objectsIn);
  if (!isRecord(document) || !isList(document.items)) return [document];
  const type = document.kind === `${CRD.name}List` && { apiVersion: document.apiVersion, kind: CRD.name };
  return document.items.flatMap((item) => objectsIn(isRecord(item) ? { ...type, ...item } : item));
}

async function checked(
  object: Record<string, unknown>,
  warn: (problem: string) => void,
): Promise<CustomResourceDefinition> {
  const title = `${CRD.name} ${quote(valueAt(object, ['metadata', 'name']) ?? '')}`;
  if (object.apiVersion !== API_VERSION) {
    const cure = `like Kubernetes since 1.22, this server takes only ${API_VERSION}`;
    throw new Error(`${title} has apiVersion ${quote(object.apiVersion)}; ${cure}`);
  }
  if (['group', 'names', 'scope'].every((field) => valueAt(object, ['spec', field]) === undefined)) {
    const cure = 'if it is a patch, give the output of "kubectl kustomize"';
    throw new Error(`${title} has no spec.group, spec.names or spec.scope; ${cure}`);
  }
  const crd = within(title, () => decodeCrd(object, warn));
  const errors = await validateCrd(crd, warn);
  if (errors.length > 0) throw invalid(CRD, crd.metadata.name, errors);
  return crd;
}

/** Kubernetes stores the second CRD that asks for a name, and never serves it. */
function refuseConflicts(crds: readonly Found<CustomResourceDefinition>[]): void {
  const owners = new Map<string, Found<CustomResourceDefinition>>();
  for (const found of crds) {
    const { group, names } = found.content.spec;
    const claim = (space: string, field: string, name: string) => {
      const key = `${group} ${space} ${name}`;
      const owner = owners.get(key) ?? found;
      owners.set(key, owner);
      if (owner === found) return;
      throw new Error(
        `${found.file}: ${CRD.name} ${quote(found.content.metadata.name)}: spec.names.${field}: ${quote(name)} ` +
          `is already in use by ${quote(owner.content.metadata.name)} in ${owner.file}`,
      );
    };
    for (const field of ['plural', 'singular'] as const) claim('resource', field, names[field]);
    for (const shortName of names.shortNames ?? []) claim('resource', 'shortNames', shortName);
    for (const field of ['kind', 'listKind'] as const) claim('kind', field, names[field]);
  }
}
