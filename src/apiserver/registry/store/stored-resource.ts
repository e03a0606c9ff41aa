import { VersionCodec } from '../../machinery/codec/version-codec.js';
import { SchemaNode } from '../../machinery/scheme/schema-node.js';
import type { Store } from '../../storage/store.js';
import type { Admission } from '../admission.js';
import type { Resource } from '../resource.js';
import { serveSubresources } from '../subresources/serve.js';
import type { ServedResource, Verbs } from '../verbs.js';
import { createObject } from '../write/create.js';
import { deleteCollection } from '../write/delete-collection.js';
import { deleteObject } from '../write/delete.js';
import { Rematches } from '../write/rematches.js';
import { updateObject } from '../write/update.js';
import type { WritePath } from '../write/write-path.js';
import { listFromStore } from './list.js';
import type { WriterContext } from './object-writer.js';
import { getFromStore, storeReader, storeSource } from './store-source.js';
import { StoreWatches } from './watch.js';

interface Dependencies extends WriterContext {
  readonly store: Store;
  readonly admission: Admission;
}

/** The generic registry: every verb, for any kind, over the Store. */
export function serveFromStore(resource: Resource, { store, resources, admission, now }: Dependencies): ServedResource {
  const { kind } = resource;
  const codecs = kind.versions.map((version) => new VersionCodec(kind, version));
  const watches = new StoreWatches(store);
  const path: WritePath = {
    ...resource,
    codecs,
    hubRoot: SchemaNode.of(kind.hubSchema),
    source: storeSource(store, { resources, now }),
    readerFor: (signal) => storeReader(store, signal),
    rematches: new Rematches(),
    admission,
    now,
  };

  const readAndUpdate: Verbs = {
    get: (call, freshness) => getFromStore(store, call, freshness),
    update: (call, edit, options) => updateObject(path, call, edit, options),
  };
  const verbs: Verbs = {
    ...readAndUpdate,
    list: (call, query) => listFromStore(store, call, query),
    watch: (call, query) => watches.open(call, query),
    create: (call, object, options) => createObject(path, call, object, options),
    delete: (call, options) => deleteObject(path, call, options),
    deleteCollection: async (call, query, options) =>
      deleteCollection(path, call, await listFromStore(store, call, query), options),
  };
  const subresources = serveSubresources(resource, verbs);
  if (kind.hasStatus) subresources.set('status', readAndUpdate);
  return { ...resource, codecs, verbs, subresources };
}
