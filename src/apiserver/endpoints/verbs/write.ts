import { refusingMalformed } from '../../../machinery/codec/document.js';
import { OtherVersion } from '../../../machinery/codec/version-codec.js';
import { badRequest, detailsOf } from '../../../machinery/errors/status.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { bodyParsers, byContentType, readBody } from '../request/body.js';
import { readDeleteOptions } from '../request/delete-options.js';
import { listQuery } from '../request/read-options.js';
import { applyFieldValidation, writeOptions } from '../request/write-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type ResourceRequest, type VerbHandler } from './resource-request.js';

export const handleCreate: VerbHandler = async (request) => {
  const create = offered(request.verbs.create);
  const reply = prepareReply(request, 'object');
  const options = writeOptions(request.exchange, 'CreateOptions');
  const { item } = await create(request.call, await readObject(request), options);
  await reply.object(201, item);
};

export const handleUpdate: VerbHandler = async (request) => {
  const update = offered(request.verbs.update);
  const reply = prepareReply(request, 'object');
  const options = writeOptions(request.exchange, 'UpdateOptions');
  const { item } = await update(request.call, { kind: 'replace', object: await readObject(request) }, options);
  await reply.object(200, item);
};

async function readObject({ exchange, codec, call, services }: ResourceRequest): Promise<VersionedObject> {
  const { kind, version } = codec;
  const parse = byContentType(exchange, bodyParsers(version.protobuf));
  const body = await readBody(exchange);
  await services.throttle.wait();
  const undecodable = (why: string) =>
    badRequest(`${kind.name} in version "${version.name}" cannot be handled as a ${kind.name}: ${why}`);
  const { value, duplicates } = refusingMalformed(() => parse(body), undecodable);
  const { object, unknownFields } = refusingMalformed(
    () => codec.decode(value),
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
  const deletion = await remove(call, options);
  if (deletion.kind === 'pending') return reply.object(options.orphanDependents === false ? 202 : 200, deletion.item);
  const details = { ...detailsOf(call.codec.kind, call.name), uid: deletion.uid };
  return reply.status({ kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details });
};

export const handleDeleteCollection: VerbHandler = async (request) => {
  const removeAll = offered(request.verbs.deleteCollection);
  const reply = prepareReply(request, 'list');
  const query = listQuery(request);
  await reply.list(await removeAll(request.call, query, await readDeleteOptions(request.exchange)));
};
