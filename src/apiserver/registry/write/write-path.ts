import { pruneCustom } from '../../../machinery/codec/custom-decoder.js';
import { Malformed } from '../../../machinery/codec/document.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { ConversionRefused, type FieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { badRequest, forbidden } from '../../../machinery/errors/status.js';
import { jsonEqual, sharingEqualFields } from '../../../machinery/json.js';
import type { FieldWrite } from '../../../machinery/managed-fields/field-write.js';
import { trackPartialUpdate, trackUpdate } from '../../../machinery/managed-fields/update.js';
import { addedFinalizers, dropEmptyMetadata, isGarbageCollectorFinalizer } from '../../../machinery/meta/metadata.js';
import { toTime } from '../../../machinery/meta/scalars.js';
import type {
  HubObject,
  ObjectMeta,
  OwnerReference,
  StatusCause,
  VersionedObject,
} from '../../../machinery/meta/types.js';
import type { SizeLimit } from '../../../machinery/object-size.js';
import { storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { SchemaNode } from '../../../machinery/scheme/schema.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { mayLackRequiredFields, validateBounds } from '../../../machinery/validation/schema-bounds.js';
import { refuseTooWide } from '../../../machinery/validation/size.js';
import type { Admission, AdmissionRequest, MutationRequest } from '../admission.js';
import type { Item } from '../item.js';
import type { Locks } from '../locks.js';
import type { ObjectReader } from '../object-reader.js';
import { Refusals } from '../refusals.js';
import type { Resource } from '../resource.js';
import type { ServerContext } from '../server-context.js';
import type { CommitCheck, Source } from '../source.js';
import type { Call, WriteOptions } from '../verbs.js';
import type { Conversion } from '../versions/converter.js';
import { OtherVersions } from '../versions/other-versions.js';
import { isBlocking, refuseOtherType, schemaErrors, validateCustom } from './custom-validation.js';
import { DiscardedPart } from './discarded-part.js';
import { Incomplete } from './incomplete.js';
import { settleMutated } from './mutated.js';
import { hasRules, typedRuleErrors } from './rules.js';
import { keepToSubresource } from './own-part.js';
import { Reinvocation } from './reinvocation.js';
import { nextGeneration, withSystemFields } from './system-fields.js';
import type { WriteMemory } from './write-memory.js';

/** What the writes of one resource are made with. */
export interface WritePath extends Resource {
  /** Of every version, in every group that serves these objects: a manager may have written in any. */
  readonly codecs: readonly VersionCodec[];
  /** The kind under each of its other groups. */
  readonly aliases: readonly Kind[];
  readonly hubRoot: SchemaNode;
  /** Set for a CRD with several versions. `kind` is then that CRD in the request's version alone. */
  readonly conversion?: Conversion | undefined;
  readonly source: Source;
  readonly readerFor: (signal: AbortSignal) => ObjectReader;
  readonly context: ServerContext;
  readonly retryLocks: Locks;
  readonly sizeLimit: SizeLimit;
  readonly memory: WriteMemory;
  readonly admission: Admission;
  readonly now: () => Date;
}

/** The stored object, in the two forms that a write compares with. */
export interface Current {
  readonly hub: HubObject;
  /** In the request's version. */
  readonly live: VersionedObject;
  readonly item: Item;
}

export interface Submission {
  /** In the request's version, and this write's own to change. What it shares with `live` gets only its defaults again. */
  readonly object: VersionedObject;
  /** Undefined on a create. */
  readonly current: Current | undefined;
  readonly options: WriteOptions;
  /** An apply has recorded its managedFields already. */
  readonly isApplied?: boolean;
}

export interface Admitted {
  /** In the storage version. */
  readonly after: VersionedObject;
  readonly checks: readonly CommitCheck[];
}

/** Every create and update goes through these steps. */
export async function admit(path: WritePath, call: Call, submission: Submission): Promise<Admitted> {
  const { kind, admission, sizeLimit } = path;
  const { maxBytes } = sizeLimit;
  const { version, root } = call.codec;
  const { current, options } = submission;
  const old = current?.hub;
  const otherVersions = otherVersionsOf(path, call, current?.item);
  const strategy = otherVersions?.hooksOf(path.strategy) ?? path.strategy;

  await call.share?.turn();
  const { metadata } = submission.object;
  dropEmptyMetadata(metadata);
  dropRepeatedOwners(call, metadata);
  const written = defaultedOwnPart(call, submission);
  const live = current && sharingEqualFields(current.live, written);
  refuseTooWide(root, written, live, sizeLimit);
  if (kind.crd) refuseOtherType(call, written);
  await call.share?.turn();
  const writtenErrors = kind.crd ? [] : validateBounds(root, written, live, maxBytes);
  const wasComplete = !mayLackRequiredFields(writtenErrors);
  if (!submission.isApplied) {
    await call.share?.turn();
    const track = wasComplete ? trackUpdate : trackPartialUpdate;
    // As in Kubernetes, some of what is sent to the status counts for ownership, though it is not stored.
    const sent = kind.crd ? submission.object : { ...written, metadata };
    const [write, tracked] = [fieldWrite(path, call, options), (each: FieldWrite) => track(each, live, sent)];
    written.metadata.managedFields = otherVersions ? await otherVersions.tracking(write, tracked) : tracked(write);
  }
  await call.share?.turn();
  const submitted = wasComplete ? version.toHub(written) : new Incomplete(call.codec, written, writtenErrors);

  const { request, checks, refusals } = admissionRequest(path, call, {
    operation: old ? 'UPDATE' : 'CREATE',
    old,
    dryRun: options.dryRun,
    options,
    otherVersions,
  });
  const hasTwoParts = kind.hasStatus && call.subresource !== 'scale';
  const discarded = hasTwoParts ? new DiscardedPart(call, submission.object, sizeLimit) : undefined;
  const mutated = await admission.mutate(about(submitted, request, refusals, discarded));
  refusals.throwIfAny();
  if (!mutated && submitted instanceof Incomplete) throw submitted.refusal();
  await call.share?.turn();
  const isByCluster = request.reinvocation?.isNeeded ?? false;
  const { object: confined, errors: versionErrors } = mutated
    ? settleMutated(call, mutated, { written, wasComplete, isByCluster, live, old, maxBytes })
    : { object: submitted, errors: writtenErrors };

  const object = withSystemFields(call, confined, old, path.now());
  if (strategy.prepare && !(kind.crd && schemaErrors(call, object, old).some(isBlocking))) {
    await strategy.prepare(object, about(object, request, refusals));
    refusals.throwIfAny();
  }
  dropRepeatedOwners(call, object.metadata);
  const comparable = old && sharingEqualFields(old, { ...object, metadata: undefined });
  object.metadata.generation = nextGeneration(kind, object, comparable);
  dropEmptyMetadata(object.metadata);

  await call.share?.turn();
  const schemaFaults = kind.crd
    ? await validateCustom(call, object, comparable, maxBytes)
    : [
        ...validateObjectMeta(object.metadata, old?.metadata),
        ...versionErrors,
        ...notYetReported(validateBounds(path.hubRoot, object, comparable, maxBytes), versionErrors),
      ];
  // Rules see the object in its version, and an author's conversion counts on a valid one.
  const isForRules = version.isHub ? !schemaFaults.some(isBlocking) : schemaFaults.length === 0;
  if (!kind.crd && isForRules && (hasRules(root) || hasRules(path.hubRoot))) {
    schemaFaults.push(...(await typedRuleErrors(call, path.hubRoot, object, old)));
  }
  const isForStrategy = !(kind.crd && schemaFaults.some(isBlocking));
  const errors = [
    ...schemaFaults,
    ...((isForStrategy && (await strategy.validate?.(object, about(object, request, refusals)))) || []),
  ];
  refusals.throwIfAny();
  if (errors.length > 0) throw refusal(path, object, errors);
  warnOfBareFinalizers(call, object.metadata, old?.metadata);

  await admission.validate(about(object, request, refusals));
  refusals.throwIfAny();
  await call.share?.turn();
  const after = storageVersionOf(kind).fromHub(object);
  // Only what was decoded has been pruned.
  if (kind.crd && (submission.isApplied || mutated || strategy.prepare || call.subresource === 'scale'))
    pruneCustom(root, after);
  // A CRD's object gets the defaults of the version that it is stored in, which may be another.
  if (!otherVersions) storageVersionOf(kind).setDefaults(after);
  return { after, checks };
}

const unmanaged = (object: VersionedObject): VersionedObject => ({
  ...object,
  metadata: { ...object.metadata, managedFields: undefined },
});

/** A CRD defaults what it was sent, and then takes the part that the write may change. A typed defaulter sees the result. */
function defaultedOwnPart(call: Call, { object, current, isApplied }: Submission): VersionedObject {
  const { kind, version } = call.codec;
  if (kind.crd && call.subresource !== 'scale') {
    // The stored object may lack this version's defaults, and an apply that leaves it as it is adds none.
    const isIdle = isApplied && current && jsonEqual(unmanaged(object), unmanaged(current.live));
    if (!isIdle) version.setDefaults(object);
  }
  const written = keepToSubresource(call, object, current?.live);
  if (!kind.crd) version.setDefaults(written);
  return written;
}

export const otherVersionsOf = ({ conversion }: WritePath, call: Call, before: Item | undefined) =>
  conversion && new OtherVersions(conversion.converter, call, before);

export const fieldWrite = (
  { codecs, now }: WritePath,
  { codec, subresource }: Call,
  options: WriteOptions,
): FieldWrite => ({
  codec,
  codecs,
  subresource,
  manager: options.fieldManager,
  time: toTime(now()),
});

type Particulars = Pick<AdmissionRequest, 'operation' | 'old' | 'dryRun' | 'options' | 'otherVersions'>;

/** `checks` fills up as the plugins ask for them. */
export function admissionRequest(
  path: WritePath,
  call: Call,
  particulars: Particulars,
): { request: MutationRequest; checks: readonly CommitCheck[]; refusals: Refusals } {
  const { codec, namespace, name, subresource, user, signal, warn, annotate } = call;
  const { operation, old, dryRun, options, otherVersions } = particulars;
  const { cluster, flag, use, log } = path.context;
  const checks: CommitCheck[] = [];
  const refusals = new Refusals();
  const checkAtCommit = (check: CommitCheck) =>
    void checks.push((view) => {
      check(view);
      refusals.throwIfAny();
    });
  // Field by field: an object that is spread together gets a new shape each time, which slows every plugin down.
  const request = {
    kind: codec.kind,
    version: codec.version,
    aliases: path.aliases,
    namespace,
    name,
    subresource,
    user,
    signal,
    warn,
    annotate,
    operation,
    old,
    dryRun,
    options,
    object: undefined,
    maxObjectBytes: path.sizeLimit.maxBytes,
    objects: path.readerFor(signal),
    cluster,
    flag,
    use,
    log,
    checkAtCommit,
    otherVersions,
    reinvocation: new Reinvocation(),
    discarded: undefined,
    refuse: (why: string, causes?: StatusCause[]) => refusals.note(forbidden(codec.kind, name, why, causes)),
  };
  return { request, checks, refusals };
}

/** A create's URL has no name, and a mutation may change the object's. */
function about(
  object: HubObject,
  request: MutationRequest,
  refusals: Refusals,
  discarded?: DiscardedPart,
): MutationRequest {
  const { name = '', generateName = '' } = object.metadata;
  return {
    ...request,
    name,
    object,
    discarded,
    refuse: (why, causes) => refusals.note(forbidden(request.kind, name || generateName, why, causes)),
  };
}

/** Makes a 422 of a conversion's refusal, wherever in the write it came up. */
export async function refusingUnconvertible<T>({ codec, name }: Call, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    // An apply's parts can each be well formed, and the merged object not.
    if (error instanceof Malformed) throw badRequest(`the merged object is malformed: ${error.message}`);
    throw error instanceof ConversionRefused ? invalid(codec.kind, name, [error.fieldError]) : error;
  }
}

const refusal = ({ kind }: WritePath, { metadata }: HubObject, errors: readonly FieldError[]) =>
  invalid(kind, metadata.name ?? '', errors);

/** A bound that the version shares with the hub is reported once, under the path that the client wrote. */
function notYetReported(errors: readonly FieldError[], reported: readonly FieldError[]): FieldError[] {
  // The hub may have another name for the field, and then only the complaint is the same.
  const complaint = ({ field, message }: FieldError) => message.replace(`${field} in body`, '');
  const complaints = new Set(reported.map(complaint));
  return errors.filter(
    (error) =>
      !complaints.has(complaint(error)) && !reported.some(({ field }) => `${error.field}.`.startsWith(`${field}.`)),
  );
}

function warnOfBareFinalizers({ warn, codec }: Call, metadata: ObjectMeta, old: ObjectMeta | undefined): void {
  const isCustom = codec.kind.crd !== undefined;
  for (const finalizer of addedFinalizers(metadata, old)) {
    if (finalizer.includes('/') || isGarbageCollectorFinalizer(finalizer)) continue;
    if (isCustom && finalizer === 'kubernetes') continue;
    const withPath = isCustom && finalizer.includes('.') ? ' including a path (/)' : '';
    warn(
      `metadata.finalizers: "${finalizer}": prefer a domain-qualified finalizer name${withPath} to avoid accidental conflicts with other finalizer writers`,
    );
  }
}

const REPEATED_OWNERS_WARNING =
  '.metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject ' +
  'such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: ';

const spelling = ({ apiVersion, kind, name, uid, controller, blockOwnerDeletion }: OwnerReference): string =>
  JSON.stringify([apiVersion, kind, name, uid, controller, blockOwnerDeletion]);

/** In place. Controllers that append their reference on each pass would otherwise grow the list for ever. */
function dropRepeatedOwners({ warn }: Call, metadata: ObjectMeta): void {
  const { ownerReferences = [] } = metadata;
  if (ownerReferences.length < 2) return;
  const distinct = new Map(ownerReferences.map((owner) => [spelling(owner), owner]));
  if (distinct.size === ownerReferences.length) return;
  const repeated = ownerReferences.filter((owner) => distinct.get(spelling(owner)) !== owner).map(({ uid }) => uid);
  warn(`${REPEATED_OWNERS_WARNING}${repeated.join(', ')}`);
  metadata.ownerReferences = [...distinct.values()];
}
