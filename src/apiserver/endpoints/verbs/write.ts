import { refusingMalformed } from '../../../machinery/codec/document.js';
import { OtherVersion } from '../../../machinery/codec/version-codec.js';
import { badRequest } from '../../../machinery/errors/status.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { bodyParsers, byContentType, readBody } from '../request/body.js';
import { settleComplaints, writeOptions } from '../request/write-options.js';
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
  await services.pacer.turn();
  const refuse = (why: string) =>
    badRequest(`${kind.name} in version "${version.name}" cannot be handled as a ${kind.name}: ${why}`);
  const { value, duplicates } = refusingMalformed(() => parse(body), refuse);
  const { object, unknownFields } = refusingMalformed(
    () => codec.decode(value),
    (why, complaint) => (complaint instanceof OtherVersion ? badRequest(why) : refuse(why)),
  );
  settleComplaints(exchange, call, [...duplicates, ...unknownFields], refuse);
  exchange.recorder?.requestObject(object);
  return object;
}
