import { VersionCodec } from '../../machinery/codec/version-codec.js';
import { allVersionsOf, originalOf, type Kind } from '../../machinery/scheme/kind.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';
import type { Store } from '../storage/store.js';
import type { Admission } from './admission.js';
import { computedSubresources, computedVerbs } from './computed/computed-verbs.js';
import { externalVerbs } from './external/external-verbs.js';
import { Locks } from './locks.js';
import type { ServerContext } from './server-context.js';
import { sizeLimitOf } from './size-limit.js';
import { storeReaders } from './stored/store-reader.js';
import { type SourceContext, storeVerbs } from './stored/store-verbs.js';
import { serveSubresources } from './subresources/serve.js';
import type { ServedResource, Verbs } from './verbs.js';
import { inOneVersion, isCrdWithVersions } from './versions/crd-versions.js';
import type { WriteMemory } from './write/write-memory.js';
import type { WritePath } from './write/write-path.js';

interface Dependencies extends SourceContext {
  readonly store: Store;
  readonly admission: Admission;
  readonly memory: WriteMemory;
  readonly context: ServerContext;
}

/**
 * Gives each resource its verbs. Wherever its objects live, its writes take the one write path. A CRD with several
 * versions becomes one resource for each, the storage version first.
 */
export function serveResources(deps: Dependencies): ServedResource[] {
  const { resources, store, admission, memory, converter, context, now } = deps;
  const readerFor = storeReaders(store, resources, converter);
  const kinds = [...new Set(resources.flatMap(({ kind }) => [originalOf(kind), kind]))];
  const views = new Map(kinds.map((kind) => [kind, viewsOf(kind)]));
  const allCodecs = [...views.values()]
    .flat()
    .flatMap((kind) => kind.versions.map((version) => new VersionCodec(kind, version)));
  // Shared, since one source may be served under several groups.
  const locks = new Locks();

  return resources.flatMap((resource) => {
    const { kind: whole, home, strategy } = resource;
    if (home.type !== 'store' && isCrdWithVersions(whole)) {
      throw new Error(`${whole.name} has several versions in its CRD, so it must be kept in the server's store`);
    }
    const sizeLimit = sizeLimitOf(resource, deps.maxObjectBytes);
    const isOfKind = (other: Kind) => originalOf(other) === originalOf(whole);
    const codecs = allCodecs.filter((codec) => isOfKind(codec.kind));
    const ownViews = views.get(whole) ?? [];
    const storage = ownViews.length > 1 ? codecs.find(({ kind }) => kind === ownViews[0]) : undefined;
    const shared = {
      codecs,
      aliases: kinds.filter((other) => other.group !== whole.group && isOfKind(other)),
      conversion: storage && { converter, storage, showsStored: strategy.columns !== undefined },
      readerFor,
      context,
      retryLocks: new Locks(),
      sizeLimit,
      memory,
      admission,
      now,
    };

    const served = ownViews.map((kind): ServedResource => {
      const view = { ...resource, kind };
      const path: Omit<WritePath, 'source'> = { ...view, ...shared, hubRoot: SchemaNode.of(kind.hubSchema) };
      const offered = codecs.filter((codec) => codec.kind === kind && whole.versions.includes(codec.version));
      const described = { ...view, sizeLimit, codecs: offered };
      if (home.type === 'computed') {
        const verbs = computedVerbs(path, home.answers);
        return { ...described, verbs, subresources: computedSubresources(path, home.answers) };
      }
      const verbs = home.type === 'store' ? storeVerbs(path, store, deps) : externalVerbs(path, home.source, locks);
      return { ...described, verbs, subresources: serveSubresources(view, verbs, context) };
    });
    return storage ? withStoredStreams(served, storage) : served;
  });
}

function viewsOf(kind: Kind): Kind[] {
  if (!isCrdWithVersions(kind)) return [kind];
  const views = allVersionsOf(kind).map((version) => inOneVersion(kind, version));
  const isStorage = (view: Kind) => Number(view.storageVersion === kind.storageVersion);
  return views.sort((a, b) => isStorage(b) - isStorage(a));
}

/** An author's streams read the storage version, whichever version is in the URL. */
function withStoredStreams(served: readonly ServedResource[], codec: VersionCodec): ServedResource[] {
  const streams = [...(served[0]?.subresources ?? [])].flatMap(([name, { stream }]): [string, Verbs][] =>
    stream ? [[name, { stream: { ...stream, open: (call, query) => stream.open({ ...call, codec }, query) } }]] : [],
  );
  return served.map((each) => ({ ...each, subresources: new Map([...each.subresources, ...streams]) }));
}
