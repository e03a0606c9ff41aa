import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { Change, Findable, Search, StoredObject } from '../types.js';

/** The objects that one search by an index may find. All are in memory at once, and every other write waits for them. */
const MAX_MATCHES = 10_000;
/** What those objects may take, as JSON. */
const MAX_MATCHED_BYTES = 256 * 1024 * 1024;

const nameOf = ({ prefix, index, values }: Search): string => JSON.stringify([prefix, index, values]);

/** What has been worked out about entries, which each open search would otherwise work out again. */
interface Known {
  readonly records: RecordCodec;
  terms: WeakMap<Entry, readonly string[]>;
  readonly values: WeakMap<StoredObject, NonNullable<Findable['indexed']>>;
}

/** The searches that transactions are waiting to make. Like a pinned key, each follows every write until it is released. */
export class Searches {
  readonly #open = new Map<string, { readonly matches: Matches; holders: number }>();
  readonly #known: Known;

  constructor(records: RecordCodec) {
    this.#known = { records, terms: new WeakMap(), values: new WeakMap() };
  }

  /** Undefined unless someone holds the search, and it has been loaded. */
  get(search: Search): Matches | undefined {
    const matches = this.#open.get(nameOf(search))?.matches;
    return matches?.isLoaded ? matches : undefined;
  }

  /** Hold a search before asking the backend, so that no write in the meantime is missed. */
  hold(search: Search): { readonly matches: Matches; readonly release: () => void } {
    const name = nameOf(search);
    const held = this.#open.get(name) ?? { matches: new Matches(search, this.#known), holders: 0 };
    held.holders++;
    this.#open.set(name, held);
    const release = () => {
      if (--held.holders === 0) this.#open.delete(name);
    };
    return { matches: held.matches, release };
  }

  /** The terms depend on the encryption keys. */
  renewTerms(): void {
    this.#known.terms = new WeakMap();
    for (const { matches } of this.#open.values()) matches.renewTerms();
  }

  follow(change: Change): void {
    if (this.#open.size > 0) for (const { matches } of this.#open.values()) matches.follow(change);
  }
}

/** The entries that may match one search, at the cache's position. */
export class Matches {
  readonly search: Search;
  readonly #known: Known;
  readonly #values: ReadonlySet<string>;
  #terms: ReadonlySet<string> = new Set();
  /** An object that is listed under this term may have any value. */
  #anyValue: string | undefined;
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;
  /** Until it is loaded: the keys written meanwhile, of which the backend's answer may be out of date. */
  #written: Set<string> | undefined = new Set();

  constructor(search: Search, known: Known) {
    this.search = search;
    this.#known = known;
    this.#values = new Set(search.values);
    this.renewTerms();
  }

  renewTerms(): void {
    const { prefix, index, values } = this.search;
    const terms = this.#known.records.terms.forIndex(prefix, index, values);
    this.#anyValue = terms.pop();
    this.#terms = new Set(terms);
  }

  get isLoaded(): boolean {
    return this.#written === undefined;
  }

  /** Throws if they are too many. */
  get entries(): Entry[] {
    this.#refuseTooMany();
    return [...this.#entries.values()];
  }

  /** Undefined where only the whole object can tell, and it is not at hand. */
  test(entry: Entry): boolean | undefined {
    if (!entry.key.startsWith(this.search.prefix)) return false;
    const terms = this.#known.terms.get(entry) ?? this.#known.records.currentTermsOf(entry);
    if (terms) this.#known.terms.set(entry, terms);
    if (terms && terms.at(-1) !== this.#anyValue) return terms.some((term) => this.#terms.has(term));
    return entry.object && this.testObject(entry.object);
  }

  testObject(object: StoredObject): boolean {
    const indexed = this.#known.values.get(object) ?? this.#known.records.indexedValuesOf(object);
    this.#known.values.set(object, indexed);
    return indexed === 'unknown' || (indexed.get(this.search.index) ?? []).some((value) => this.#values.has(value));
  }

  /** Follows a durable write. */
  follow({ key, after }: Change): void {
    if (!key.startsWith(this.search.prefix)) return;
    this.#written?.add(key);
    this.#set(key, after && this.test(after) !== false ? after : undefined);
  }

  /** Takes an entry that was read after the search was held. */
  addLoaded(entry: Entry): void {
    if (this.#written?.has(entry.key) === false) this.#set(entry.key, entry);
    this.#refuseTooMany();
  }

  finishLoading(): void {
    this.#written = undefined;
  }

  #set(key: string, entry: Entry | undefined): void {
    this.#bytes += (entry?.length ?? 0) - (this.#entries.get(key)?.length ?? 0);
    if (entry) this.#entries.set(key, entry);
    else this.#entries.delete(key);
  }

  #refuseTooMany(): void {
    if (this.#entries.size <= MAX_MATCHES && this.#bytes <= MAX_MATCHED_BYTES) return;
    const most = `${MAX_MATCHES} objects or ${MAX_MATCHED_BYTES / 1024 / 1024} MiB`;
    throw new Error(`a list by the index "${this.search.index}" may find ${most} at most`);
  }
}
