import { getFreshness, listQuery } from '../request/read-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type VerbHandler } from './resource-request.js';

export const handleGet: VerbHandler = async (request) => {
  const get = offered(request.verbs.get);
  const reply = prepareReply(request, 'object');
  await reply.object(200, await get(request.call, getFreshness(request)));
};

export const handleList: VerbHandler = async (request) => {
  const list = offered(request.verbs.list);
  const reply = prepareReply(request, 'list');
  await reply.list(await list(request.call, listQuery(request)));
};
