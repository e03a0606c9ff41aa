import { Malformed, refusingMalformed, refusingMalformedIn } from '../../../machinery/codec/document.js';
import { fieldError, type FieldError, invalidPatch } from '../../../machinery/errors/field-errors.js';
import { badRequest, uncodedError } from '../../../machinery/errors/status.js';
import { cloneJson, isRecord } from '../../../machinery/json.js';
import { readConfiguration } from '../../../machinery/managed-fields/configuration.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { denseBytesOf, type SizeLimit } from '../../../machinery/object-size.js';
import { parseJsonPatch, unknownOperationMembers } from '../../../machinery/patch/json-patch.js';
import { applyMergePatch, withoutNullsInLists } from '../../../machinery/patch/merge-patch.js';
import { mayReach } from '../../../machinery/patch/reach.js';
import { parseStrategicPatch } from '../../../machinery/patch/strategic/strategic-patch.js';
import { queryFlag } from '../../../machinery/request-info.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import type { SchemaNode } from '../../../machinery/scheme/schema.js';
import { inTurns, type Steps } from '../../../machinery/steps.js';
import { refuseTooWide } from '../../../machinery/validation/size.js';
import type { Edit } from '../../registry/verbs.js';
import { byContentType, parseJsonBody, parseYamlBody } from '../request/body.js';
import { withBody } from '../request/upload.js';
import { applyFieldValidation, writeOptions } from '../request/write-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type ResourceRequest, type VerbHandler } from './resource-request.js';

/** Checks a patch's own form, throwing Malformed, and returns the function that applies it. */
export type PatchParser = (patch: unknown, root: SchemaNode, maxObjectBytes: number) => (live: unknown) => unknown;

const parseMergePatch: PatchParser = (patch, root) => {
  if (!isRecord(patch)) throw new Malformed('a merge patch must be an object');
  return (live) => applyMergePatch(live, root.isCustom ? withoutNullsInLists(patch) : cloneJson(patch));
};

/** An apply is sent as a patch, but it is a whole object's worth of intent, and the registry merges it. */
export const PATCH_TYPES = new Map<string, PatchParser | 'apply'>([
  ['application/json-patch+json', (patch, _root, maxObjectBytes) => parseJsonPatch(patch, maxObjectBytes)],
  ['application/merge-patch+json', parseMergePatch],
  ['application/strategic-merge-patch+json', parseStrategicPatch],
  ['application/apply-patch+yaml', 'apply'],
]);

const CUSTOM_PATCH_TYPES = new Map([...PATCH_TYPES].filter(([, type]) => type !== parseStrategicPatch));

/** A CRD has no strategic merge. */
export const patchTypesOf = ({ crd }: Kind): typeof PATCH_TYPES => (crd ? CUSTOM_PATCH_TYPES : PATCH_TYPES);

export const handlePatch: VerbHandler = async (request) => {
  const { exchange, info } = request;
  const update = offered(request.verbs.update);
  const type = byContentType(exchange, patchTypesOf(request.call.codec.kind));
  const reply = prepareReply(request, 'object');
  const options = writeOptions(exchange, 'PatchOptions', validateForType(type === 'apply', info.query));
  const { item, created } = await withBody(request, async (call, body, limit) => {
    const reading =
      type === 'apply' ? applyEdit(request, body, limit) : patchEdit(request, type, body, denseBytesOf(limit));
    return update(call, await inTurns(reading, call.share), options);
  });
  await reply.object(created ? 201 : 200, item);
};

function validateForType(isApply: boolean, query: URLSearchParams): FieldError[] {
  if (isApply)
    return query.get('fieldManager') ? [] : [fieldError.required('fieldManager', 'is required for apply patch')];
  return query.has('force') ? [fieldError.forbidden('force', 'may not be specified for non-apply patch')] : [];
}

function* patchEdit(
  { exchange, codec, call }: ResourceRequest,
  parse: PatchParser,
  body: Buffer,
  denseBytes: number,
): Steps<Edit> {
  const undecodable = (why: string) => badRequest(`error decoding patch: ${why}`);
  const { value, duplicates } = yield* refusingMalformedIn(parseJsonBody(body, denseBytes), undecodable);
  exchange.recorder?.requestObject(value);
  const applyTo = refusingMalformed(() => parse(value, codec.root, denseBytes), undecodable);
  const unfit = (why: string) => invalidPatch(value, why);
  return {
    kind: 'patch',
    patch(live) {
      const { reached, rejoin } = splitFor(value, codec.version, live);
      const { object, unknownFields } = refusingMalformed(() => codec.decode(applyTo(reached)), unfit);
      applyFieldValidation(exchange, call, [...duplicates, ...unknownOperationMembers(value), ...unknownFields], unfit);
      return rejoin(object);
    },
  };
}

/** A copy of the fields that the patch may reach. `rejoin` adds the others to the result, as they are. */
function splitFor(patch: unknown, version: KindVersion, live: VersionedObject) {
  const { apiVersion, kind, metadata, ...content } = live;
  const fields = Object.entries(content);
  const kept = new Map(fields.filter(([field]) => !mayReach(patch, [field])));
  const managedFields = mayReach(patch, ['metadata', 'managedFields']) ? undefined : metadata.managedFields;
  return {
    reached: version.copy({
      apiVersion,
      kind,
      metadata: managedFields ? { ...metadata, managedFields: undefined } : metadata,
      ...Object.fromEntries(fields.filter(([field]) => !kept.has(field))),
    }),
    rejoin: (patched: VersionedObject): VersionedObject => ({
      ...patched,
      ...Object.fromEntries(kept),
      metadata: managedFields ? { ...patched.metadata, managedFields } : patched.metadata,
    }),
  };
}

function* applyEdit(
  { exchange, info, codec, call, services }: ResourceRequest,
  body: Buffer,
  limit: SizeLimit,
): Steps<Edit> {
  const undecodable = (why: string) => badRequest(`error decoding YAML: ${why}`);
  const { kind, version } = codec;
  const unfit = (why: string) =>
    kind.crd
      ? uncodedError(
          `failed to create typed patch object (${call.namespace}/${call.name}; ${version.apiVersion}, Kind=${kind.name}): ${why}`,
        )
      : badRequest(`failed to create typed patch object: ${why}`);
  const { value, duplicates } = yield* refusingMalformedIn(parseYamlBody(body, denseBytesOf(limit)), undecodable);
  yield;
  exchange.recorder?.requestObject(value);
  if (isRecord(value)) refuseTooWide(codec.root, value, undefined, limit);
  const configuration = yield* refusingMalformedIn(readConfiguration(codec, value), unfit);
  applyFieldValidation(exchange, call, duplicates, undecodable);
  return {
    kind: 'apply',
    configuration,
    force: queryFlag(info.query, 'force'),
    // The request was authorized as a patch.
    authorizeCreate: () =>
      services.requireAccess({ user: call.user, info: { ...info, verb: 'create' }, signal: call.signal }),
  };
}
