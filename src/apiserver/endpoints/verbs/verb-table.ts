import type { Verbs } from '../../registry/verbs.js';
import { getFreshness, listQuery } from '../request/read-options.js';
import { prepareReply } from '../response/reply.js';
import { handlePatch } from './patch.js';
import { offered, type VerbHandler } from './resource-request.js';
import { handleStream } from './stream.js';
import { handleWatch } from './watch.js';
import { handleCreate, handleDelete, handleDeleteCollection, handleUpdate } from './write.js';

const handleGet: VerbHandler = async (request) => {
  const get = offered(request.verbs.get);
  const reply = prepareReply(request, 'object');
  await reply.object(200, await get(request.call, getFreshness(request)));
};

const handleList: VerbHandler = async (request) => {
  const list = offered(request.verbs.list);
  const reply = prepareReply(request, 'list');
  await reply.list(await list(request.call, { ...listQuery(request), metadataOnly: reply.metadataOnly }));
};

interface Verb {
  readonly name: string;
  /** What the resource must have to offer it. */
  readonly needs: keyof Verbs;
  /** `anywhere` is a collection that may also span all namespaces. */
  readonly on: 'object' | 'collection' | 'anywhere';
  readonly handle: VerbHandler;
}

/** Routing, discovery and OpenAPI all read this table. */
export const VERBS = [
  { name: 'create', needs: 'create', on: 'collection', handle: handleCreate },
  { name: 'delete', needs: 'delete', on: 'object', handle: handleDelete },
  { name: 'deletecollection', needs: 'deleteCollection', on: 'collection', handle: handleDeleteCollection },
  { name: 'get', needs: 'get', on: 'object', handle: handleGet },
  { name: 'get', needs: 'stream', on: 'object', handle: handleStream },
  { name: 'list', needs: 'list', on: 'anywhere', handle: handleList },
  { name: 'patch', needs: 'update', on: 'object', handle: handlePatch },
  { name: 'update', needs: 'update', on: 'object', handle: handleUpdate },
  { name: 'watch', needs: 'watch', on: 'anywhere', handle: handleWatch },
] as const satisfies readonly Verb[];

export type VerbEntry = (typeof VERBS)[number];

export const verbsOf = (verbs: Verbs): VerbEntry[] => VERBS.filter(({ needs }) => verbs[needs] !== undefined);
