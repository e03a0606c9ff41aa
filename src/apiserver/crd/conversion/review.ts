// A ConversionReview, and the checks on its reply. The messages are kube-apiserver's.
import { randomUUID } from 'node:crypto';
import { listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { isList, isRecord, jsonEqual, valueAt } from '../../../machinery/json.js';
import type { ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import { validateAnnotations, validateLabels } from '../../../machinery/validation/object-meta.js';

const REVIEW_VERSIONS = ['v1', 'v1beta1'];
const [GROUP, KIND] = ['apiextensions.k8s.io', 'ConversionReview'];

export interface Review {
  readonly kind: typeof KIND;
  readonly apiVersion: string;
  readonly request: {
    readonly uid: string;
    readonly desiredAPIVersion: string;
    readonly objects: readonly VersionedObject[];
  };
  /** kube-apiserver sends one, and some webhooks fill it in without making their own. */
  readonly response: object;
}

/** What is wrong with a reply. The message follows the webhook's name. */
export class BadReply extends Error {}

export function reviewOf(
  accepted: readonly string[],
  objects: readonly VersionedObject[],
  desiredAPIVersion: string,
): Review {
  const version = accepted.find((each) => REVIEW_VERSIONS.includes(each));
  if (version === undefined) throw new Error('no supported conversion review versions');
  return {
    kind: KIND,
    apiVersion: `${GROUP}/${version}`,
    request: { uid: randomUUID(), desiredAPIVersion, objects },
    response: { uid: '', convertedObjects: null, result: { metadata: {} } },
  };
}

/** Throws BadReply for objects that do not fit those that were sent, and another error for any other fault. */
export function convertedObjects(review: Review, reply: unknown): VersionedObject[] {
  const { objects, desiredAPIVersion } = review.request;
  const converted = listAt(successfulResponse(review, reply), 'convertedObjects');
  if (converted.length !== objects.length) {
    throw new BadReply(`returned ${converted.length} objects, expected ${objects.length}`);
  }
  return objects.map((original, index) => checked(original, converted[index], desiredAPIVersion, index));
}

function successfulResponse({ apiVersion, request }: Review, reply: unknown): unknown {
  // Replies in v1beta1 were never held to their type or their uid.
  const isStrict = apiVersion === `${GROUP}/v1`;
  const type = typeName(stringAt(reply, 'apiVersion'), stringAt(reply, 'kind'));
  if (isStrict && type !== typeName(apiVersion, KIND)) {
    throw new Error(`expected webhook response of ${typeName(apiVersion, KIND)}, got ${type}`);
  }
  const response = valueAt(reply, ['response']);
  if (!isRecord(response)) throw new Error('no response provided');
  const uid = stringAt(response, 'uid');
  if (isStrict && uid !== request.uid) {
    throw new Error(`expected response.uid="${request.uid}", got ${JSON.stringify(uid)}`);
  }
  const status = stringAt(response, 'result', 'status');
  if (status === 'Success') return response;
  throw new Error(stringAt(response, 'result', 'message') || `response.result.status was '${status}', not 'Success'`);
}

export const typeName = (apiVersion: string, kind: string): string =>
  `${apiVersion.includes('/') ? '' : '/'}${apiVersion}, Kind=${kind}`;

const IDENTITY = { name: 'name', namespace: 'namespace', uid: 'UID' } as const;

function checked(original: VersionedObject, converted: unknown, apiVersion: string, index: number): VersionedObject {
  const { kind } = original;
  const textAt = (...path: string[]): string => {
    const value = valueAt(converted, path);
    return typeof value === 'string' ? value : '';
  };
  for (const [what, expected, received] of [
    ['groupVersion', apiVersion, textAt('apiVersion')],
    ['kind', kind, textAt('kind')],
  ]) {
    if (expected === received) continue;
    const why = `invalid ${what} (expected ${expected}, received ${received})`;
    throw new BadReply(`returned invalid object at index ${index}: ${why}`);
  }
  for (const field of ['name', 'namespace', 'uid'] as const) {
    const [sent, received] = [original.metadata[field] ?? '', textAt('metadata', field)];
    if (sent === received) continue;
    throw new BadReply(`returned invalid object: must have the same ${IDENTITY[field]}: ${sent} != ${received}`);
  }
  try {
    const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = isRecord(converted) ? converted : {};
    // In this order, which lets the Store keep a large object's metadata apart.
    return { apiVersion, kind, metadata: restoredMetadata(original.metadata, metadata), ...content };
  } catch (error) {
    throw new BadReply(`returned invalid metadata: ${messageOf(error)}`);
  }
}

/** A webhook may change the labels and the annotations. Its other changes to the metadata are undone. */
function restoredMetadata(original: ObjectMeta, converted: unknown): ObjectMeta {
  if (converted === undefined) throw new Error('missing metadata in converted object');
  if (!isRecord(converted)) throw new Error(`invalid metadata of type ${goType(converted)} in converted object`);
  const [labels, annotations] = [stringMap(converted, 'labels'), stringMap(converted, 'annotations')];
  const errors = [
    ...(jsonEqual(labels, original.labels) ? [] : validateLabels({ labels })),
    ...(jsonEqual(annotations, original.annotations) ? [] : validateAnnotations({ annotations })),
  ];
  if (errors.length > 0) throw new Error(errors.map(({ field, message }) => `${field}: ${message}`).join(', '));
  return { ...original, labels, annotations };
}

/** Undefined for an empty one, as in all metadata. */
function stringMap(metadata: Record<string, unknown>, field: string): Record<string, string> | undefined {
  const map = metadata[field] ?? {};
  if (!isRecord(map)) throw new Error(`invalid metadata.${field} of type ${goType(map)} in converted object`);
  const entries = Object.entries(map).map(([key, value]): [string, string] => {
    if (typeof value === 'string') return [key, value];
    throw new Error(`metadata.${field}[${key}] must be a string, but is ${goType(value)} in converted object`);
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function goType(value: unknown): string {
  if (value === null) return '<nil>';
  if (typeof value === 'number') return Number.isInteger(value) ? 'int64' : 'float64';
  if (typeof value === 'object') return isList(value) ? '[]interface {}' : 'map[string]interface {}';
  return typeof value === 'boolean' ? 'bool' : 'string';
}
