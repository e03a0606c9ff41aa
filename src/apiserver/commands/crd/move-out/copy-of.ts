import { isList, isRecord, jsonEqual, ownValue } from '../../../../machinery/json.js';
import type { ObjectMeta, VersionedObject } from '../../../../machinery/meta/types.js';

export type CustomObject = VersionedObject & { readonly status?: unknown };

const isCustomObject = (value: unknown): value is CustomObject =>
  isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string' && isRecord(value.metadata);

export function asCustomObject(value: unknown): CustomObject {
  if (!isCustomObject(value)) throw new Error('the answer is not an object of the API');
  return value;
}

/** What Kubernetes sets by itself, whatever a create says. */
const ASSIGNED = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
] as const satisfies (keyof ObjectMeta)[];

function withoutAssigned(object: CustomObject): CustomObject {
  const metadata = { ...object.metadata };
  for (const field of ASSIGNED) metadata[field] = undefined;
  return { ...object, metadata };
}

/**
 * What the copy of an object must hold while it is at `generation`. A controller compares `observedGeneration` with the
 * object's generation, and would take one from the future to mean that it has seen the next changes already.
 */
export function copyOf(original: CustomObject, apiVersion: string, generation: number): CustomObject {
  const rebase = (holder: unknown): unknown => {
    if (!isRecord(holder) || typeof holder.observedGeneration !== 'number') return holder;
    const isCurrent = holder.observedGeneration >= (original.metadata.generation ?? 1);
    return { ...holder, observedGeneration: isCurrent ? generation : generation - 1 };
  };
  // Only conditions: elsewhere below the status, the field is often about some other object.
  const rebaseConditions = (value: unknown, key = ''): unknown => {
    if (isList(value)) return value.map((item) => (key === 'conditions' ? rebase(item) : rebaseConditions(item)));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, rebaseConditions(field, name)]));
  };
  return { ...withoutAssigned(original), apiVersion, status: rebase(rebaseConditions(original.status)) };
}

/** The path of the first field in which a copy is not what it must be. Undefined if it is right. */
export function firstDifference(original: CustomObject, copy: CustomObject): string | undefined {
  const expected = copyOf(original, copy.apiVersion, copy.metadata.generation ?? 1);
  return pathOfDifference(expected, withoutAssigned(copy))?.join('.');
}

function pathOfDifference(a: unknown, b: unknown): string[] | undefined {
  if (jsonEqual(a, b)) return undefined;
  if (!isRecord(a) || !isRecord(b)) return [];
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const below = pathOfDifference(ownValue(a, key), ownValue(b, key));
    if (below) return [key, ...below];
  }
  return [];
}

/** The body of an update that makes `copy` right. */
export function correction(original: CustomObject, copy: CustomObject): CustomObject {
  const { generation = 1, uid, resourceVersion } = copy.metadata;
  const unchanged = copyOf(original, copy.apiVersion, generation);
  // The spare version has no status subresource, so a change to anything but metadata starts a generation.
  const isSameGeneration = jsonEqual({ ...unchanged, metadata: undefined }, { ...copy, metadata: undefined });
  const body = isSameGeneration ? unchanged : copyOf(original, copy.apiVersion, generation + 1);
  // An update that names no managers keeps those that there are. One empty entry clears them.
  const { managedFields = [{}] } = body.metadata;
  return { ...body, metadata: { ...body.metadata, managedFields, uid, resourceVersion } };
}
