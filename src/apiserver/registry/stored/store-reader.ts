import { LRUCache } from 'lru-cache';
import type { HubObject } from '../../../machinery/meta/types.js';
import { originalOf, storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject } from '../../storage/types.js';
import { hubOf } from '../item.js';
import type { ObjectReader } from '../object-reader.js';
import type { Resource } from '../resource.js';
import type { Converter } from '../versions/converter.js';
import { isCrdWithVersions, isIn } from '../versions/crd-versions.js';
import { searchFor } from './indexes.js';
import { keyOf } from './keys.js';
import { storedResourceOf } from './stored-kinds.js';

/** Some thousands of ordinary objects, counted as stored. */
const MAX_DECODED_BYTES = 4 * 1024 * 1024;

/** Writes keep looking up the same few objects, and a copy costs less than parsing. */
function decoder(): (kind: Kind, object: StoredObject) => HubObject {
  const known = new LRUCache<StoredObject, HubObject, Kind>({
    maxSize: MAX_DECODED_BYTES,
    sizeCalculation: (_, object) => object.bytes.length,
    memoMethod: (object, _, { context }) => hubOf(context, object),
  });
  return (kind, object) =>
    object.isTransient ? hubOf(kind, object) : kind.copy(known.memo(object, { context: kind }));
}

/** Gives each request a reader. Its look-ups share one refresh, and an object that it names often is copied once. */
export function storeReaders(
  store: Store,
  resources: readonly Resource[],
  converter: Converter,
): (signal: AbortSignal) => ObjectReader {
  const decode = decoder();
  return (signal) => storeReader({ store, resources, converter, decode }, signal);
}

interface Shared {
  readonly store: Store;
  readonly resources: readonly Resource[];
  readonly converter: Converter;
  readonly decode: ReturnType<typeof decoder>;
}

function storeReader({ store, resources, converter, decode }: Shared, signal: AbortSignal): ObjectReader {
  let refreshed: Promise<void> | undefined;
  const decoded = new Map<StoredObject, HubObject>();
  async function asHub<Hub extends HubObject>(kind: Kind<Hub>, found: StoredObject): Promise<Hub> {
    const isOld = isCrdWithVersions(kind) && !isIn(storageVersionOf(kind), found);
    if (!decoded.has(found))
      decoded.set(found, isOld ? await converter.hubOf(kind, found, signal) : decode(kind, found));
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a stored object has only one kind
    return decoded.get(found) as Hub;
  }
  return {
    async get(kind, name, namespace = '') {
      const key = keyOf(storedResourceOf(resources, kind).kind, namespace, name);
      await (refreshed ??= store.refresh(signal));
      const found = await store.read(key, signal);
      return found && asHub(originalOf(kind), found);
    },
    async list(kind, query) {
      const { search, matches } = searchFor(storedResourceOf(resources, kind), query);
      const objects = [];
      for (const found of await store.transact((tx) => tx.find(search), { signal, dryRun: true })) {
        objects.push(await asHub(originalOf(kind), found));
      }
      return objects.filter(matches);
    },
  };
}
