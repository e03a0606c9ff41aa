import { setImmediate } from 'node:timers/promises';
import { hasReason } from '../../../machinery/errors/status.js';
import type { Cache } from '../cache/cache.js';
import type { Matches } from '../cache/searches.js';
import { cancelled } from '../errors.js';
import { boundsOf, kindPrefixOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import { MAX_TERMS } from './index-search.js';
import type { Objects } from './objects.js';
import type { RowSource } from './rows.js';

/** While an index is being built, each of these is parsed without a pause. */
const OBJECTS_PER_READ = 250;

interface Dependencies {
  readonly cache: Cache;
  readonly rows: RowSource;
  readonly objects: Objects;
  readonly records: RecordCodec;
}

/**
 * Reads the objects that a search finds: by the index or, until that lists them all, by going through the kind. It needs no
 * snapshot, since the search follows whatever is written meanwhile.
 */
export async function loadMatches(matches: Matches, deps: Dependencies, signal: AbortSignal): Promise<void> {
  const { prefix, index, values } = matches.search;
  const range = { prefix };
  const [first, high] = boundsOf(range);
  const isIndexed = deps.cache.usage.isIndexed(kindPrefixOf(prefix), deps.records.stampsFor(prefix));
  const valuesPerPass = isIndexed ? MAX_TERMS - 1 : values.length;

  async function mayMatch(entry: Entry): Promise<boolean> {
    try {
      return matches.testObject(await deps.objects.load(entry, signal, { keep: false }));
    } catch (error) {
      // It is damaged, or has been replaced. The transaction will meet it as it is by then.
      if (hasReason(error, 'StorageReadError') || hasReason(error, 'Expired')) return true;
      throw error;
    }
  }

  for (let at = 0; at < values.length; at += valuesPerPass) {
    const wanted = [{ of: 'index' as const, name: index, values: values.slice(at, at + valuesPerPass) }];
    for (let low = first; low < high && !matches.isLoaded;) {
      if (low !== first || at > 0) await setImmediate();
      if (signal.aborted) throw cancelled(signal);
      const { entries, end } = await deps.rows.read({ range, wanted, signal }, [low, high], OBJECTS_PER_READ);
      for (const entry of entries) if (matches.test(entry) ?? (await mayMatch(entry))) matches.addLoaded(entry);
      low = end;
    }
  }
  matches.finishLoading();
}
