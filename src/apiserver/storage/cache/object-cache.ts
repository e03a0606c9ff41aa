import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
// The plain tree is only a CommonJS default export, which loaders unwrap in different ways.
import { BTreeEx } from 'sorted-btree/extended/index.js';
import type { Bounds } from '../backends/reader.js';
import { boundsOf, compareKeys, isBookkeeping, kindPrefixOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import type { StoredObject } from '../types.js';

/** The cache cannot say whether there is such an object. */
export const UNKNOWN = Symbol('unknown');
export type Lookup = Entry | undefined | typeof UNKNOWN;

/** How the memory is shared out. */
const SHARES = { resident: 5 / 8, recent: 1 / 8, large: 1 / 4 };
/** About as many keys as the recent objects' share holds by default. */
const ASKED_SLOTS = 32 * 1024;
const STOP = { break: true };

/** Keeps one key in the cache, and current, until it is released. */
export interface Pin {
  readonly key: string;
  holders: number;
  state: Lookup;
  /** For a large object: all of it, at this or an earlier revision. */
  object: StoredObject | undefined;
}

interface ResidentKind {
  bytes: number;
  /** While it is being loaded: the keys written meanwhile, of which the backend's answer may be out of date. */
  written: Set<string> | undefined;
}

/**
 * Current objects, in bounded memory. A kind that fits is resident: all of it is here, so lists and absent keys need no
 * read. Of the other kinds, the objects in recent use are.
 */
export class ObjectCache {
  readonly #tree = new BTreeEx<string, Entry>(undefined, compareKeys);
  /** The same entries. A write looks up a dozen keys, and the tree compares each with many that start alike. */
  readonly #byKey = new Map<string, Entry>();
  readonly #kinds = new Map<string, ResidentKind>();
  readonly #recent: LRUCache<string, Entry>;
  readonly #large: LRUCache<string, StoredObject>;
  readonly #pins = new Map<string, Pin>();
  /** The hashes of keys that were asked for lately, and not found. */
  readonly #asked = new Uint32Array(ASKED_SLOTS);
  readonly #maxResidentBytes: number;
  readonly #holdsAll: boolean;
  #residentBytes = 0;

  /** With `holdsAll` every kind is resident, whatever its size, for a backend that cannot be asked. */
  constructor({ maxBytes, holdsAll }: { maxBytes: number; holdsAll: boolean }) {
    const share = (part: number): number => Math.ceil(maxBytes * part) || 1;
    this.#recent = new LRUCache({ maxSize: share(SHARES.recent), sizeCalculation: (entry) => entry.memoryBytes });
    this.#large = new LRUCache({ maxSize: share(SHARES.large), sizeCalculation: ({ bytes }) => bytes.length });
    this.#maxResidentBytes = share(SHARES.resident);
    this.#holdsAll = holdsAll;
  }

  /** The room for further resident kinds. */
  get spareBytes(): number {
    return this.#maxResidentBytes - this.#residentBytes;
  }

  /** Takes a key, or a prefix within one kind. */
  isResident(key: string): boolean {
    if (this.#isAlwaysResident(key)) return true;
    const kind = this.#kinds.get(kindPrefixOf(key));
    return kind !== undefined && kind.written === undefined;
  }

  get(key: string): Lookup {
    const resident = this.#byKey.get(key);
    if (resident || this.isResident(key)) return resident;
    const pin = this.#pins.get(key);
    return pin && pin.state !== UNKNOWN ? pin.state : (this.#recent.get(key) ?? UNKNOWN);
  }

  /**
   * Whether a key that is not here has been asked for lately. Only then is its object worth keeping: a client that goes
   * through millions once would push out those in use.
   */
  isAskedAgain(key: string): boolean {
    const hash = crc32(key);
    const isKnown = this.#asked[hash % ASKED_SLOTS] === hash;
    this.#asked[hash % ASKED_SLOTS] = hash;
    return isKnown;
  }

  /** The object that an entry stands for, if that needs no read. */
  objectOf(entry: Entry): StoredObject | undefined {
    if (entry.object) return entry.object;
    const { key, revision } = entry;
    return [this.#pins.get(key)?.object, this.#large.get(key)].find((object) => object?.revision === revision);
  }

  /** The first entries of a resident kind that are within the bounds. */
  scan([low, high]: Bounds, limit: number): Entry[] {
    const entries: Entry[] = [];
    this.#tree.forRange(low, high, false, (_key, entry) => (entries.push(entry) < limit ? undefined : STOP));
    return entries;
  }

  /** Decodes every entry again, and yields after each. Meanwhile the cache may be used and changed. */
  *decodeAgain(decode: (entry: Entry) => Entry): Generator<void> {
    for (const key of new Set([
      ...this.#large.keys(),
      ...this.#pins.keys(),
      ...this.#recent.keys(),
      ...this.#byKey.keys(),
    ])) {
      const pin = this.#pins.get(key);
      if (pin?.object) pin.object = { ...pin.object, isOutdated: true };
      this.#large.delete(key);
      const entry = this.get(key);
      if (entry && entry !== UNKNOWN) this.set(key, decode(entry));
      yield;
    }
  }

  /** Follows a durable write. No entry means that the object was deleted. */
  set(key: string, entry: Entry | undefined): void {
    const pin = this.#pins.get(key);
    if (pin) pin.state = entry;
    if (this.#large.peek(key)?.revision !== entry?.revision) this.#large.delete(key);
    const kind = this.#kinds.get(kindPrefixOf(key));
    kind?.written?.add(key);
    if (kind || this.#isAlwaysResident(key)) this.#setResident(kind, key, entry);
    if (entry && !this.isResident(key)) this.#recent.set(key, entry);
    else this.#recent.delete(key);
  }

  /** Keeps all of a large object, unless a later state of it is here. */
  keep(object: StoredObject): void {
    const { key, revision } = object;
    const pin = this.#pins.get(key);
    if (pin && (pin.object?.revision ?? 0) <= revision) pin.object = object;
    if ((this.#large.peek(key)?.revision ?? 0) <= revision) this.#large.set(key, object);
  }

  /** Pin a key before asking the backend for it, so that a write in the meantime is not overwritten by the answer. */
  pin(key: string): Pin {
    const pin = this.#pins.get(key) ?? { key, holders: 0, state: this.get(key), object: undefined };
    pin.holders++;
    this.#pins.set(key, pin);
    return pin;
  }

  /** Takes the backend's answer, once the cache has reached the position at which that was given. */
  fill(pin: Pin, entry: Entry | undefined): void {
    // One that has been released has not followed the writes since.
    if (pin.state !== UNKNOWN || pin.holders === 0) return;
    pin.state = entry;
    // The damage may have been in the reading, and the next read may do better.
    if (entry && !entry.damage && !this.isResident(pin.key)) this.#recent.set(entry.key, entry);
  }

  release(pin: Pin): void {
    if (--pin.holders === 0) this.#pins.delete(pin.key);
  }

  /** Begins to make a kind resident. False if that has begun already. */
  startLoading(kindPrefix: string): boolean {
    if (this.#isAlwaysResident(kindPrefix) || this.#kinds.has(kindPrefix)) return false;
    this.#kinds.set(kindPrefix, { bytes: 0, written: new Set() });
    return true;
  }

  /** False once the kind has turned out not to fit. */
  addLoaded(kindPrefix: string, entries: readonly Entry[]): boolean {
    for (const entry of entries) {
      const kind = this.#kinds.get(kindPrefix);
      if (kind?.written?.has(entry.key) === false) this.#setResident(kind, entry.key, entry);
    }
    return this.#kinds.has(kindPrefix);
  }

  /** It becomes resident only if it has as many objects as it should: a lost one must not be taken for absent. */
  finishLoading(kindPrefix: string, objects: number): boolean {
    const kind = this.#kinds.get(kindPrefix);
    if (kind && this.#tree.forRange(...boundsOf({ prefix: kindPrefix }), false) === objects) kind.written = undefined;
    else this.evict(kindPrefix);
    return this.isResident(kindPrefix);
  }

  evict(kindPrefix: string): void {
    this.#residentBytes -= this.#kinds.get(kindPrefix)?.bytes ?? 0;
    this.#kinds.delete(kindPrefix);
    const bounds = boundsOf({ prefix: kindPrefix });
    this.#tree.forRange(...bounds, false, (key) => void this.#byKey.delete(key));
    this.#tree.deleteRange(...bounds, false);
  }

  /** The server's own notes are few, and are read without waiting. */
  #isAlwaysResident(key: string): boolean {
    return this.#holdsAll || isBookkeeping(key);
  }

  #setResident(kind: ResidentKind | undefined, key: string, entry: Entry | undefined): void {
    const addedBytes = (entry?.memoryBytes ?? 0) - (this.#byKey.get(key)?.memoryBytes ?? 0);
    if (entry) this.#tree.set(entry.key, entry);
    else this.#tree.delete(key);
    if (entry) this.#byKey.set(entry.key, entry);
    else this.#byKey.delete(key);
    if (!kind) return;
    kind.bytes += addedBytes;
    this.#residentBytes += addedBytes;
    if (this.spareBytes >= 0) return;
    const [[largest] = []] = [...this.#kinds].sort(([, a], [, b]) => b.bytes - a.bytes);
    if (largest !== undefined) this.evict(largest);
  }
}
