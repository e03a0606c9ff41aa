import type { Type } from '../../../cel/index.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { formatPath, type FieldPath } from '../../../machinery/codec/document.js';
import { quote } from '../../../machinery/errors/field-errors.js';
import { within } from '../../../machinery/errors/within.js';
import { isList, isRecord, valueAt } from '../../../machinery/json.js';
import { anything, assertSound, fields, listOf } from '../../config/checks.js';
import { expressionProblem } from './expression-checks.js';
import { documentsIn, type SourceFile } from '../../config/files.js';
import { MANIFEST_CHECKS, type ManifestKind } from './manifest-checks.js';

const API_VERSION = 'admissionregistration.k8s.io/v1';
const EXPRESSION_FIELDS = ['expression', 'messageExpression', 'valueExpression'];
/** A label, say, may be called `expression`. */
const FREE_FORM_FIELDS = ['metadata', 'status', 'matchLabels'];
const LIST = fields({ apiVersion: anything, kind: anything, metadata: anything, items: listOf(anything) });

export interface Manifest {
  readonly kind: ManifestKind;
  readonly name: string;
  readonly path: string;
  readonly object: unknown;
}

/** The objects in one plugin's files, which may be of its own kinds only. Throws with the file's name and the cause. */
export async function parseManifests(
  files: readonly SourceFile[],
  kinds: readonly ManifestKind[],
): Promise<Manifest[]> {
  const manifests = files.flatMap((file) =>
    within(file.path, () =>
      documentsIn(file)
        .flatMap((document) => objectsIn(document, kinds))
        .map((object) => checked(object, kinds, file.path)),
    ),
  );
  const seen = new Map<string, string>();
  for (const { kind, name, path } of manifests) {
    const other = seen.get(`${kind}/${name}`);
    if (other !== undefined) throw new Error(`${path}: ${kind} "${name}" is also in ${other}`);
    seen.set(`${kind}/${name}`, path);
  }
  for (const { kind, name, path, object } of manifests.filter((each) => each.kind.endsWith('Binding'))) {
    const policy = stringAt(object, 'spec', 'policyName');
    if (seen.has(`${kind.replace(/Binding$/, '')}/${policy}`)) continue;
    throw new Error(`${path}: ${kind} "${name}": the policy "${policy}" is not in this directory`);
  }
  for (const manifest of manifests) await assertCompiles(manifest);
  return manifests;
}

async function assertCompiles({ kind, name, path, object }: Manifest): Promise<void> {
  const variables = new Map<string, Type>();
  const rank = ([[, list]]: [FieldPath, string]): number => (list === 'variables' ? 0 : 1);
  for (const [field, source] of [...expressionsIn(object, [])].sort((a, b) => rank(a) - rank(b))) {
    const why = await expressionProblem(object, field, source, variables);
    if (why !== undefined)
      throw new Error(`${path}: ${kind} "${name}": ${formatPath(field)}: does not compile: ${why}`);
  }
}

function* expressionsIn(value: unknown, path: FieldPath): Generator<[FieldPath, string]> {
  if (isList(value)) for (const [index, item] of value.entries()) yield* expressionsIn(item, [...path, index]);
  for (const [key, child] of Object.entries(isRecord(value) ? value : {})) {
    if (EXPRESSION_FIELDS.includes(key) && typeof child === 'string' && child) yield [[...path, key], child];
    else if (!FREE_FORM_FIELDS.includes(key)) yield* expressionsIn(child, [...path, key]);
  }
}

/** Opens a List. The items of a kind's own list need not say what they are. */
function objectsIn(document: unknown, kinds: readonly ManifestKind[]): unknown[] {
  const [apiVersion, listKind] = [valueAt(document, ['apiVersion']), valueAt(document, ['kind'])];
  const kind = kinds.find((each) => apiVersion === API_VERSION && listKind === `${each}List`);
  if (!kind && !(apiVersion === 'v1' && listKind === 'List')) return [document];
  assertSound(LIST, document);
  return listAt(document, 'items').flatMap((item) =>
    kind && isRecord(item) ? [{ apiVersion, kind, ...item }] : objectsIn(item, kinds),
  );
}

function checked(object: unknown, kinds: readonly ManifestKind[], path: string): Manifest {
  if (!isRecord(object)) throw new Error('it holds something other than a Kubernetes object');
  const kind = kinds.find((each) => each === object.kind);
  if (!kind || object.apiVersion !== API_VERSION) {
    const found = `kind ${quote(object.kind ?? '')} and apiVersion ${quote(object.apiVersion ?? '')}`;
    throw new Error(`an object has ${found}, and this directory takes only ${kinds.join(' and ')} of ${API_VERSION}`);
  }
  within(`${kind} ${quote(valueAt(object, ['metadata', 'name']) ?? '')}`, () =>
    assertSound(MANIFEST_CHECKS[kind], object),
  );
  return { kind, name: stringAt(object, 'metadata', 'name'), path, object };
}
