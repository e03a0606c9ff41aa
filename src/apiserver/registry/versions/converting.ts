// The Store holds a CRD's objects in any of its versions. These two make it look as if all were in the request's.
import { parseStored } from '../../../machinery/codec/json-text.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { originalOf, storageVersionOf } from '../../../machinery/scheme/kind.js';
import { slicesOf } from '../in-batches.js';
import type { Item } from '../item.js';
import type { Source } from '../source.js';
import type { Call, Page, Verbs, WatchEvent } from '../verbs.js';
import { changesNothing } from '../write/update.js';
import type { Conversion } from './converter.js';
import { asStored, isIn } from './crd-versions.js';

/** What one list or watch converts before it sends any of it. */
const MAX_CONVERTING_BYTES = 4 * 1024 * 1024;

export type Reads = Required<Pick<Verbs, 'get' | 'list' | 'watch'>>;
type Part = Omit<Page, 'metadata'>;

/** The same items in the request's version. */
async function shown({ converter, showsStored }: Conversion, call: Call, items: readonly Item[]): Promise<Item[]> {
  const {
    codec: { kind },
    signal,
  } = call;
  const converted = await converter.items(kind, items, storageVersionOf(kind), signal);
  if (!showsStored) return converted;
  const stored = await converter.items(kind, items, storageVersionOf(originalOf(kind)), signal);
  return converted.map(({ bytes }, index) => ({ bytes, isTransient: true, stored: stored[index] }));
}

async function shownOne(conversion: Conversion, call: Call, item: Item): Promise<Item> {
  const [converted = item] = await shown(conversion, call, [item]);
  return converted;
}

export function convertingReads(reads: Reads, conversion: Conversion): Reads {
  async function partFrom(call: Call, [first = [], ...rest]: readonly Item[][], more: Part['more']): Promise<Part> {
    const items = await shown(conversion, call, first);
    if (rest.length > 0) return { items, more: later(call, rest, more) };
    return more ? { items, more: following(call, more) } : { items };
  }
  // Closures made here keep no earlier part's objects alive.
  const later = (call: Call, slices: readonly Item[][], more: Part['more']) => () => partFrom(call, slices, more);
  const following = (call: Call, more: () => Promise<Part>) => async () => partOf(call, await more());
  const partOf = (call: Call, { items, more }: Part): Promise<Part> =>
    partFrom(
      call,
      slicesOf(items, ({ bytes }) => bytes.length, MAX_CONVERTING_BYTES),
      more,
    );

  async function* eventsOf(call: Call, batches: AsyncIterable<readonly WatchEvent[]>): AsyncGenerator<WatchEvent[]> {
    const itemsIn = (event: WatchEvent): Item[] => ('item' in event ? [event.item] : []);
    for await (const batch of batches) {
      for (const events of slicesOf(batch, (event) => itemsIn(event)[0]?.bytes.length ?? 0, MAX_CONVERTING_BYTES)) {
        const items = await shown(conversion, call, events.flatMap(itemsIn));
        let next = 0;
        yield events.map((event) =>
          'item' in event ? { type: event.type, item: items[next++] ?? event.item } : event,
        );
      }
    }
  }

  return {
    get: async (call, freshness) => shownOne(conversion, call, await reads.get(call, freshness)),
    async list(call, query) {
      const page = await reads.list(call, query);
      return { metadata: page.metadata, ...(await partOf(call, page)) };
    },
    watch: (call, query) => eventsOf(call, reads.watch(call, query)),
  };
}

export function convertingSource(source: Source, conversion: Conversion): Source {
  const { converter, storage } = conversion;
  const storageVersion = storageVersionOf(storage.kind);

  async function toStore({ codec, signal }: Call, object: VersionedObject): Promise<VersionedObject> {
    if (object.apiVersion !== storageVersion.apiVersion) {
      return asStored(storageVersion, await converter.object(codec.kind, object, storageVersion, signal));
    }
    storageVersion.setDefaults(object);
    return object;
  }

  return {
    sizeOf: source.sizeOf,

    async readLatest(call) {
      const read = await source.readLatest(call);
      if (read === undefined) return undefined;
      const item = await shownOne(conversion, call, read);
      if (item === read && isIn(storageVersion, read)) return read;
      // Only in the storage version can it be told whether a write changes nothing.
      return { ...item, isOutdated: true, read };
    },

    async commit(call, commit) {
      const before = commit.before?.read ?? commit.before;
      const after = commit.after && (await toStore(call, commit.after));
      if (commit.before?.read && before && after && !before.isOutdated) {
        const { metadata } = parseStored(before.bytes);
        if (changesNothing(after, before, metadata)) return { kind: 'committed', item: commit.before };
      }
      const result = await source.commit({ ...call, codec: storage }, { ...commit, before, after });
      if (result.kind === 'conflict') return result;
      const isRemoved = after === undefined && commit.before !== undefined;
      return { kind: 'committed', item: isRemoved ? commit.before : await shownOne(conversion, call, result.item) };
    },
  };
}
