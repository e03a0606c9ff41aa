import { LRUCache } from 'lru-cache';
import { kindPrefixOf, namespaceOf, prefixesOf } from '../key-range.js';
import type { Entry } from './entry.js';
import { NO_STAMPS, RecordView, type Stamps } from './record.js';

/** What some records take in the backend, or a change in that. */
export interface Tally {
  objects: number;
  /** With their bodies. */
  bytes: number;
  bodyBytes: number;
}

/** The tally of the records in one folder of keys that were indexed alike. A backend with a reader stores these. */
export interface Counter extends Readonly<Tally> {
  /** `SECRET-STAMP FIELDS-STAMP FOLDER`. */
  readonly name: string;
}

/** The quota counts this much for each object besides its record: its key, its index entries and the backend's own. */
export const OBJECT_OVERHEAD_BYTES = 512;

const NOTHING: Readonly<Tally> = { objects: 0, bytes: 0, bodyBytes: 0 };

/** What a record adds to its counter or, with a sign of -1, takes from it. */
export function counterOf(key: string, record: Buffer, sign: 1 | -1): Counter {
  const view = RecordView.of(record);
  const { secret, fields } = view?.stamps ?? NO_STAMPS;
  const bodyBytes = view?.reference?.storedLength ?? 0;
  return {
    name: `${secret} ${fields} ${folderOf(key)}`,
    objects: sign,
    bytes: sign * ((view?.length ?? record.length) + bodyBytes),
    bodyBytes: sign * bodyBytes,
  };
}

/** No sound record has these, so a corrupt one never cancels the count of another. */
const STAMPS_OF_CORRUPT = '0 1';

/** A corrupt header may claim any size and any stamps, so such a record counts only as what it is seen to be. */
export const counterOfCorrupt = (key: string, record: Buffer, sign: 1 | -1): Counter => ({
  name: `${STAMPS_OF_CORRUPT} ${folderOf(key)}`,
  objects: sign,
  bytes: sign * record.length,
  bodyBytes: 0,
});

const folderOf = (key: string): string => key.slice(0, key.lastIndexOf('/') + 1);

const counterOfEntry = ({ key, record, damage }: Entry, sign: 1 | -1): Counter =>
  (damage?.cause === 'corrupt' ? counterOfCorrupt : counterOf)(key, record, sign);

/** Tallies by name. One that comes to nothing is dropped. */
export class Tallies {
  readonly #tallies = new Map<string, Tally>();

  get(name: string): Readonly<Tally> {
    return this.#tallies.get(name) ?? NOTHING;
  }

  get counters(): Counter[] {
    return Array.from(this.#tallies, ([name, tally]) => ({ name, ...tally }));
  }

  names(): Iterable<string> {
    return this.#tallies.keys();
  }

  add(name: string, { objects, bytes, bodyBytes }: Readonly<Tally>): void {
    const known = this.#tallies.get(name);
    const tally = known ?? { objects: 0, bytes: 0, bodyBytes: 0 };
    tally.objects += objects;
    tally.bytes += bytes;
    tally.bodyBytes += bodyBytes;
    if (isNothing(tally)) this.#tallies.delete(name);
    else if (!known) this.#tallies.set(name, tally);
  }
}

export const plus = (counter: Counter, other: Readonly<Tally> = NOTHING): Counter => ({
  name: counter.name,
  objects: counter.objects + other.objects,
  bytes: counter.bytes + other.bytes,
  bodyBytes: counter.bodyBytes + other.bodyBytes,
});

export const isNothing = ({ objects, bytes }: Readonly<Tally>): boolean => objects === 0 && bytes === 0;

export const quotaBytesOf = ({ objects, bytes }: Readonly<Tally>): number => bytes + objects * OBJECT_OVERHEAD_BYTES;

/** What a counter adds to. */
function placeOf(name: string) {
  const folderAt = name.indexOf(' ', name.indexOf(' ') + 1) + 1;
  // Any key in the folder has these prefixes.
  const key = `${name.slice(folderAt)}*`;
  const stamps = name.slice(0, folderAt);
  return { prefixes: ['', ...prefixesOf(key)], namespace: namespaceOf(key), kind: kindPrefixOf(key), stamps };
}

/** For the folders that are being written to. A map finds a string that it has seen before much sooner. */
const PLACES = new LRUCache<string, ReturnType<typeof placeOf>>({ max: 1000, memoMethod: placeOf });

/** The counters, added up in the ways that the Store asks for them. */
export class Usage {
  readonly #byPrefix = new Tallies();
  readonly #byNamespace = new Tallies();
  /** By kind, and then by the stamps. */
  readonly #byStamps = new Map<string, Tallies>();

  /** Of the objects under a prefix. The empty one holds all. */
  under(prefix: string): Readonly<Tally> {
    return this.#byPrefix.get(prefix);
  }

  /** Of all kinds. */
  inNamespace(namespace: string): Readonly<Tally> {
    return this.#byNamespace.get(namespace);
  }

  /** The prefixes that hold objects, one step below this one. */
  foldersIn(prefix: string): string[] {
    return [...this.#byPrefix.names()].filter(
      (name) => name !== prefix && name.startsWith(prefix) && name.indexOf('/', prefix.length) === name.length - 1,
    );
  }

  /** The prefix of each kind that has objects. */
  kinds(): string[] {
    return [...this.#byStamps.keys()].filter((kind) => this.under(kind).objects > 0);
  }

  /** Whether every record of a kind has these stamps, and so is in the index under the terms that they stand for. */
  isIndexed(kind: string, { secret, fields }: Pick<Stamps, 'secret'> & Partial<Stamps>): boolean {
    const wanted = fields === undefined ? `${secret} ` : `${secret} ${fields} `;
    const counters = this.#byStamps.get(kind)?.counters ?? [];
    return secret !== 0 && counters.every(({ name, objects }) => objects <= 0 || name.startsWith(wanted));
  }

  /** Nothing told what terms such a record had, so the index lists it until it is built again. */
  hasDeletedCorrupt(kind: string): boolean {
    return (this.#byStamps.get(kind)?.get(`${STAMPS_OF_CORRUPT} `).objects ?? 0) < 0;
  }

  add(counter: Counter): void {
    const { prefixes, namespace, kind, stamps } = PLACES.memo(counter.name);
    for (const prefix of prefixes) this.#byPrefix.add(prefix, counter);
    if (namespace !== undefined) this.#byNamespace.add(namespace, counter);
    const byStamps = this.#byStamps.get(kind) ?? new Tallies();
    byStamps.add(stamps, counter);
    this.#byStamps.set(kind, byStamps);
  }

  /** Counts the step from one state of an object to another. */
  replace(before: Entry | undefined, after: Entry | undefined): void {
    const [old, next] = [before && counterOfEntry(before, -1), after && counterOfEntry(after, 1)];
    if (old && next && old.name === next.name) this.add(plus(old, next));
    else for (const counter of [old, next]) if (counter) this.add(counter);
  }
}
