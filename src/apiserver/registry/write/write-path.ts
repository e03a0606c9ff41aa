import { ConversionRefused, invalid, type FieldError } from '../../machinery/errors/field-errors.js';
import { isCollectorFinalizer } from '../../machinery/meta/finalizers.js';
import { tidyMetadata } from '../../machinery/meta/tidy-metadata.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import type { SchemaNode } from '../../machinery/scheme/schema-node.js';
import { storageVersionOf } from '../../machinery/scheme/scheme.js';
import { addedFinalizers, validateObjectMeta } from '../../machinery/validation/object-meta.js';
import { validateBounds } from '../../machinery/validation/schema-bounds.js';
import type { Admission, AdmissionRequest } from '../admission.js';
import { inVersion } from '../items.js';
import type { ObjectReader, Resource } from '../resource.js';
import type { Source } from '../source.js';
import type { Call, WriteOptions } from '../verbs.js';
import { confine } from './confine.js';
import type { Rematches } from './rematches.js';
import { nextGeneration, withSystemFields } from './system-fields.js';

/** What the writes of one resource are made with. */
export interface WritePath extends Resource {
  readonly hubRoot: SchemaNode;
  readonly source: Source;
  readonly readerFor: (signal: AbortSignal) => ObjectReader;
  readonly rematches: Rematches;
  readonly admission: Admission;
  readonly now: () => Date;
}

/** The stored object, in the two forms that a write compares with. */
export interface Current {
  readonly hub: HubObject;
  /** In the request's version. */
  readonly live: VersionedObject;
}

export interface Submission {
  /** In the request's version, and this write's own to change. */
  readonly object: VersionedObject;
  /** Undefined on a create. */
  readonly current: Current | undefined;
  readonly options: WriteOptions;
}

/** Every create and update goes through these steps. Returns the object to commit, in its storage version. */
export async function admit(path: WritePath, call: Call, submission: Submission): Promise<VersionedObject> {
  const { kind, strategy, admission } = path;
  const { version, root } = call.codec;
  const { current, options } = submission;
  const old = current?.hub;

  const written = confine(call, submission.object, current?.live);
  version.setDefaults(written);
  let versionErrors = validateBounds(root, written, current?.live);
  // Conversions and strategies count on required fields, so an object without them gets no further.
  if (versionErrors.some(({ reason }) => reason === 'FieldValueRequired')) throw refusal(path, written, versionErrors);
  const submitted = version.toHub(written);

  const request = admissionRequest(path, call, {
    operation: old ? 'UPDATE' : 'CREATE',
    old,
    dryRun: options.dryRun,
    options,
  });
  const mutated = await admission.mutate({ ...request, name: submitted.metadata.name ?? '', object: submitted });
  const confined = mutated ? confine(call, mutated, submitted) : submitted;
  if (mutated) versionErrors = validateBounds(root, inVersion(version, confined), current?.live);

  const object = withSystemFields(call, confined, old, path.now());
  await strategy.prepare?.(object, request);
  object.metadata.generation = nextGeneration(object, old);
  tidyMetadata(object.metadata);

  const errors = [
    ...validateObjectMeta(object.metadata, old?.metadata),
    ...versionErrors,
    ...notYetReported(validateBounds(path.hubRoot, object, old), versionErrors),
    ...(strategy.validate?.(object, request) ?? []),
  ];
  if (errors.length > 0) throw refusal(path, object, errors);
  warnOfBareFinalizers(call, object, old);

  await admission.validate({ ...request, name: object.metadata.name ?? '', object });
  return inVersion(storageVersionOf(kind), object);
}

type Particulars = Pick<AdmissionRequest, 'operation' | 'old' | 'dryRun' | 'options'>;

export function admissionRequest(path: WritePath, call: Call, particulars: Particulars): AdmissionRequest {
  const { codec, ...caller } = call;
  const { kind, version } = codec;
  return { ...caller, ...particulars, kind, version, object: undefined, objects: path.readerFor(call.signal) };
}

/** Makes a 422 of a conversion's refusal, wherever in the write it came up. */
export async function refusingUnconvertible<T>({ codec, name }: Call, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw error instanceof ConversionRefused ? invalid(codec.kind, name, [error.fieldError]) : error;
  }
}

const refusal = ({ kind }: WritePath, { metadata }: HubObject, errors: readonly FieldError[]) =>
  invalid(kind, metadata.name ?? '', errors);

/** A bound that the version shares with the hub is reported once, under the path that the client wrote. */
const notYetReported = (errors: readonly FieldError[], reported: readonly FieldError[]): FieldError[] =>
  errors.filter(({ field }) => !reported.some((other) => `${field}.`.startsWith(`${other.field}.`)));

function warnOfBareFinalizers(call: Call, object: HubObject, old: HubObject | undefined): void {
  for (const finalizer of addedFinalizers(object.metadata, old?.metadata)) {
    if (finalizer.includes('/') || isCollectorFinalizer(finalizer)) continue;
    call.warn(
      `metadata.finalizers: "${finalizer}": prefer a domain-qualified finalizer name, such as example.com/${finalizer}`,
    );
  }
}
