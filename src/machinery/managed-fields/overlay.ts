import { Malformed } from '../codec/document.js';
import { decodeAnyNumbers } from '../codec/unfit-numbers.js';
import type { VersionCodec } from '../codec/version-codec.js';
import { cloneJson, isList, isRecord, ownValue } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { checkKeys, type ApplyConfiguration } from './configuration.js';
import { merge } from './merge.js';
import { isGranular } from './typed-value.js';

/** The atomic fields that a refusal names. */
const MAX_NAMED_ATOMICS = 100;

/**
 * Merges a mutating policy's apply configuration into an object. Unlike an apply it owns and removes nothing, so it may
 * not hold a null, or an atomic value, which would replace the object's whole. Throws Malformed, in Kubernetes' words.
 */
export function overlay(codec: VersionCodec, object: object, configuration: ApplyConfiguration): unknown {
  const typed = { ...configuration, apiVersion: codec.version.apiVersion, kind: codec.kind.name };
  try {
    const [unknownField] = decodeAnyNumbers(codec, cloneJson(typed)).unknownFields;
    if (unknownField !== undefined) {
      throw new Malformed(`.${unknownField.replace(/^unknown field "|"$/g, '')}: field not declared in schema`);
    }
    refuseNulls(codec.root, typed, '');
    checkKeys({ node: codec.root, value: typed });
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw new Malformed(`failed to convert patch object to typed object: ${error.message}`);
  }
  const atomics = atomicsIn(codec.root, typed, '').slice(0, MAX_NAMED_ATOMICS);
  if (atomics.length > 0) {
    throw new Malformed(
      `invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: ${atomics.join(', ')}`,
    );
  }
  return merge(codec.root, object, cloneJson(typed));
}

/** In free-form data a null is a value like any other, which the policy may have copied from the object. */
function refuseNulls(node: SchemaNode | undefined, value: unknown, path: string): void {
  if (node === undefined) return;
  if (value === null) throw new Malformed(`${path}: must not be null; to remove a field, use a JSONPatch`);
  if (isList(value)) value.forEach((item, index) => refuseNulls(node.items, item, `${path}[${index}]`));
  if (!isRecord(value)) return;
  for (const [name, field] of Object.entries(value)) refuseNulls(node.child(name), field, `${path}.${name}`);
}

/** Like Kubernetes, it looks into declared fields and list items, and not into a map's values. */
function atomicsIn(node: SchemaNode | undefined, value: unknown, path: string): string[] {
  if (node === undefined) return [];
  if (isList(value)) {
    const inside = value.flatMap((item, index) => atomicsIn(node.items, item, `${path}[${index}]`));
    return isGranular(node, 'list') ? inside : [path, ...inside];
  }
  if (!isRecord(value)) return [];
  const inside = Object.entries(value).flatMap(([name, field]) =>
    ownValue(node.schema.properties, name) ? atomicsIn(node.child(name), field, `${path}.${name}`) : [],
  );
  return isGranular(node, 'record') ? inside : [path, ...inside];
}
