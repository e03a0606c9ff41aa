import { type ParsedDocument, refusingMalformed, refusingMalformedIn } from '../../../machinery/codec/document.js';
import { OtherVersion } from '../../../machinery/codec/version-codec.js';
import { badRequest, detailsOf } from '../../../machinery/errors/status.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { denseBytesOf } from '../../../machinery/object-size.js';
import { inTurns, type Steps } from '../../../machinery/steps.js';
import type { Call, Deletion, Written } from '../../registry/verbs.js';
import { bodyParsers, byContentType } from '../request/body.js';
import { readDeleteOptions } from '../request/delete-options.js';
import { listQuery } from '../request/read-options.js';
import { withBody } from '../request/upload.js';
import { applyFieldValidation, writeOptions } from '../request/write-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type ResourceRequest, type VerbHandler } from './resource-request.js';

export const handleCreate: VerbHandler = async (request) => {
  const create = offered(request.verbs.create);
  const reply = prepareReply(request, 'object');
  const options = writeOptions(request.exchange, 'CreateOptions');
  const { item } = await withObject(request, (call, object) => create(call, object, options));
  await reply.object(201, item);
};

export const handleUpdate: VerbHandler = async (request) => {
  const update = offered(request.verbs.update);
  const reply = prepareReply(request, 'object');
  const options = writeOptions(request.exchange, 'UpdateOptions');
  const { item } = await withObject(request, (call, object) => update(call, { kind: 'replace', object }, options));
  await reply.object(200, item);
};

function withObject(
  request: ResourceRequest,
  write: (call: Call, object: VersionedObject) => Promise<Written>,
): Promise<Written> {
  const parse = byContentType(request.exchange, bodyParsers(request.codec.version.protobuf));
  return withBody(request, async (call, body, limit) => {
    const decoding = decodeObject(request, parse(body, denseBytesOf(limit)));
    return write(call, await inTurns(decoding, call.share));
  });
}

function* decodeObject(
  { exchange, codec, call }: ResourceRequest,
  parsing: Steps<ParsedDocument>,
): Steps<VersionedObject> {
  const { kind, version } = codec;
  const undecodable = (why: string) =>
    badRequest(`${kind.name} in version "${version.name}" cannot be handled as a ${kind.name}: ${why}`);
  const { value, duplicates } = yield* refusingMalformedIn(parsing, undecodable);
  yield;
  const { object, unknownFields } = refusingMalformed(
    () => {
      const decoded = codec.decode(value);
      codec.refuseOtherVersion(decoded.object.apiVersion);
      return decoded;
    },
    (why, complaint) => (complaint instanceof OtherVersion ? badRequest(why) : undecodable(why)),
  );
  applyFieldValidation(exchange, call, [...duplicates, ...unknownFields], undecodable);
  exchange.recorder?.requestObject(object);
  return object;
}

export const handleDelete: VerbHandler = async (request) => {
  const { exchange, call } = request;
  const remove = offered(request.verbs.delete);
  const reply = prepareReply(request, 'object');
  const options = await readDeleteOptions(exchange);
  const isUnsafe = options.ignoreStoreReadErrorWithClusterBreakingPotential === true;
  const deletion = await (isUnsafe ? deleteDamaged(request) : remove(call, options));
  if (deletion.kind === 'pending') return reply.object(options.orphanDependents === false ? 202 : 200, deletion.item);
  const details = { ...detailsOf(call.codec.kind, call.name), uid: deletion.uid };
  return reply.status({ kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details });
};

/** It passes by admission and finalizers, so it takes a right of its own, which Kubernetes names. */
async function deleteDamaged({ exchange, info, verbs, call, services }: ResourceRequest): Promise<Deletion> {
  const { user, signal } = exchange;
  await services.requireAccess({ user, signal, info: { ...info, verb: 'unsafe-delete-ignore-read-errors' } });
  await offered(verbs.deleteDamaged)(call);
  return { kind: 'gone', uid: undefined };
}

export const handleDeleteCollection: VerbHandler = async (request) => {
  const removeAll = offered(request.verbs.deleteCollection);
  const reply = prepareReply(request, 'list');
  const query = { ...listQuery(request), metadataOnly: reply.metadataOnly };
  await reply.list(await removeAll(request.call, query, await readDeleteOptions(request.exchange)));
};
