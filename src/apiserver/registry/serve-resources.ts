import { VersionCodec } from '../../machinery/codec/version-codec.js';
import { originalOf } from '../../machinery/scheme/kind.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';
import type { Store } from '../storage/store.js';
import type { Admission } from './admission.js';
import { computedSubresources, computedVerbs } from './computed/computed-verbs.js';
import { externalVerbs } from './external/external-verbs.js';
import { Locks } from './locks.js';
import { sizeLimitOf } from './size-limit.js';
import { storeReaders } from './stored/store-reader.js';
import { type SourceContext, storeVerbs } from './stored/store-verbs.js';
import { storedKinds } from './stored/stored-kinds.js';
import { serveSubresources } from './subresources/serve.js';
import type { ServedResource } from './verbs.js';
import type { WriteMemory } from './write/write-memory.js';
import type { WritePath } from './write/write-path.js';

interface Dependencies extends SourceContext {
  readonly store: Store;
  readonly admission: Admission;
  readonly memory: WriteMemory;
}

/** Gives each resource its verbs. Wherever its objects live, its writes take the one write path. */
export function serveResources(deps: Dependencies): ServedResource[] {
  const { resources, store, admission, memory, now } = deps;
  const stored = new Set(storedKinds(resources));
  const readerFor = storeReaders(store, stored);
  const kinds = new Set(resources.flatMap(({ kind }) => [originalOf(kind), kind]));
  const allCodecs = [...kinds].flatMap((kind) => kind.versions.map((version) => new VersionCodec(kind, version)));
  // Shared, since one source may be served under several groups.
  const locks = new Locks();

  return resources.map((resource) => {
    const { kind, home } = resource;
    const sizeLimit = sizeLimitOf(resource, deps.maxObjectBytes);
    const path: Omit<WritePath, 'source'> = {
      ...resource,
      codecs: allCodecs.filter((codec) => originalOf(codec.kind) === originalOf(kind)),
      aliases: [...kinds].filter((other) => other.group !== kind.group && originalOf(other) === originalOf(kind)),
      hubRoot: SchemaNode.of(kind.hubSchema),
      readerFor,
      retryLocks: new Locks(),
      sizeLimit,
      memory,
      admission,
      now,
    };
    const served = { ...resource, sizeLimit, codecs: allCodecs.filter((codec) => codec.kind === kind) };
    if (home.type === 'computed') {
      const verbs = computedVerbs(path, home.answers);
      return { ...served, verbs, subresources: computedSubresources(path, home.answers) };
    }
    const verbs = home.type === 'store' ? storeVerbs(path, store, deps) : externalVerbs(path, home.source, locks);
    return { ...served, verbs, subresources: serveSubresources(resource, verbs) };
  });
}
