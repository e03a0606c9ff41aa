import type { BackendReader, Bounds } from '../backends/reader.js';
import { indexEntry } from '../backends/writes.js';
import type { Cache } from '../cache/cache.js';
import type { Follower } from '../cache/follower.js';
import type { IndexQuery } from '../cache/index-cache.js';
import { compareKeys, isKindPrefix, kindPrefixOf } from '../key-range.js';
import { ownKey, type RecordCodec } from '../records/record-codec.js';
import type { Wanted } from '../types.js';

/** The values of a selector that are looked up in the index. A condition with more is tested on the objects instead. */
export const MAX_TERMS = 256;
/** The conditions of a selector that are looked up in the index. Further ones are tested on the objects. */
const MAX_CONDITIONS = 4;
/** Reading fewer would save nothing: the look-up costs more than the entries. */
const MIN_ENTRIES_PER_TERM = 32;

const TERMS_FOR = { label: 'forLabel', field: 'forField', index: 'forIndex' } as const;

/** Conditions that must all hold. Each holds for the objects that are listed under any of its terms. */
export type Conditions = readonly (readonly string[])[];

/** The keys that may match, in order, from the start of the bounds up to `end`. */
export interface Candidates {
  readonly keys: readonly string[];
  readonly end: string;
}

/** Gives the keys for each query, in order. Undefined if the index is damaged. */
export type ReadIndex = (queries: readonly IndexQuery[]) => Promise<(readonly string[])[] | undefined>;

/** Asks the backend only for what it has not answered lately. */
export const cachedIndex =
  (reader: BackendReader, follower: Follower): ReadIndex =>
  async (queries) => {
    const { index } = follower.cache;
    const known = queries.map((query) => index.get(query));
    const open = queries.filter((_, at) => known[at] === undefined);
    if (open.length === 0) return known.map((keys) => keys ?? []);
    const keepers = open.map((query) => index.expect(query));
    const stretches = open.map(({ term, bounds: [low, high] }): Bounds => [
      indexEntry(term, low),
      indexEntry(term, high),
    ]);
    const limit = Math.max(...open.map((query) => query.limit));
    const found = (await follower.confirmed(() => reader.index(stretches, limit)))?.map((list) => list.map(keyInIndex));
    if (!found) return undefined;
    found.forEach((keys, at) => keepers[at]?.(keys));
    return known.map((keys) => keys ?? found.shift() ?? []);
  };

/** What the index can be trusted with: nothing that some records of the kind have yet to be listed under. */
export function conditionsFor(
  prefix: string,
  wanted: readonly Wanted[],
  { cache: { usage }, records }: { cache: Cache; records: RecordCodec },
): Conditions {
  const kind = kindPrefixOf(prefix);
  if (!isKindPrefix(kind)) return [];
  const { secret, fields } = records.stampsFor(kind);
  const conditions: string[][] = [];
  let spareTerms = MAX_TERMS;
  for (const { of, name, values } of wanted) {
    if (conditions.length >= MAX_CONDITIONS || values.length >= spareTerms) continue;
    if (!usage.isIndexed(kind, of === 'label' ? { secret } : { secret, fields })) continue;
    conditions.push(records.terms[TERMS_FOR[of]](kind, name, values));
    spareTerms -= values.length;
  }
  return conditions;
}

/**
 * Reads about `limit` keys for each condition. The rarest reaches furthest, and so sets how far this step gets; the others
 * only rule keys out.
 */
export async function searchIndex(
  read: ReadIndex,
  conditions: Conditions,
  [low, high]: Bounds,
  limit: number,
): Promise<Candidates | undefined> {
  const terms = conditions.flat();
  const widest = Math.max(...conditions.map(({ length }) => length));
  // A label's terms include one that is nearly always empty.
  const perTerm = Math.min(limit, Math.max(MIN_ENTRIES_PER_TERM, Math.ceil((2 * limit) / widest)));
  const found = await read(terms.map((term) => ({ term, bounds: [low, high], limit: perTerm })));
  if (!found) return undefined;

  const matches = conditions.map(({ length }) => {
    const lists = found.splice(0, length);
    const ends = lists.map((keys) => (keys.length < perTerm ? high : `${keys.at(-1) ?? low}\0`));
    return { keys: new Array<string>().concat(...lists), end: ends.sort(compareKeys)[0] ?? high };
  });
  const [rarest, ...others] = matches.sort((a, b) => compareKeys(b.end, a.end));
  if (!rarest) return undefined;
  const limits = others.map(({ keys, end }) => ({ keys: new Set(keys), end }));
  const mayMatch = (key: string, at: number, sorted: readonly string[]) =>
    key !== sorted[at - 1] && key < rarest.end && limits.every(({ keys, end }) => key >= end || keys.has(key));
  return { keys: rarest.keys.sort(compareKeys).filter(mayMatch), end: rarest.end };
}

/** A copy, which a map finds sooner than a slice. */
export const keyInIndex = (entry: string): string => ownKey(entry.slice(entry.indexOf(' ') + 1));
