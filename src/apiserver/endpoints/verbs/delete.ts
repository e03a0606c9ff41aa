import { detailsOf } from '../../../machinery/errors/status.js';
import { readDeleteOptions } from '../request/delete-options.js';
import { listQuery } from '../request/read-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type VerbHandler } from './resource-request.js';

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
