import { LRUCache } from 'lru-cache';
import type { Bounds } from '../backends/reader.js';
import type { Change, Entry } from '../records/entry.js';
import { RecordView } from '../records/record.js';

/** The cached answers of the index: some 50,000 keys. */
const MAX_INDEX_CHARACTERS = 4 * 1024 * 1024;
/** What a term or an answer takes besides its keys. */
const OVERHEAD_CHARACTERS = 256;

/** The first keys within some bounds that are listed under a term. */
export interface IndexQuery {
  readonly term: string;
  readonly bounds: Bounds;
  readonly limit: number;
}

interface Answers {
  readonly byQuery: Map<string, readonly string[]>;
  readonly characters: number;
}

const nameOf = ({ bounds, limit }: IndexQuery): string => JSON.stringify([bounds, limit]);

/** What the index has answered lately. A term's answers go when an object joins or leaves it. */
export class IndexCache {
  readonly #byTerm = new LRUCache<string, Answers>({
    maxSize: MAX_INDEX_CHARACTERS,
    sizeCalculation: ({ characters }) => characters,
  });

  get(query: IndexQuery): readonly string[] | undefined {
    return this.#byTerm.get(query.term)?.byQuery.get(nameOf(query));
  }

  /**
   * Call it before asking the backend. The function that it gives takes the answer, once the cache has reached the
   * position of that, and keeps it unless the term has changed meanwhile.
   */
  expect(query: IndexQuery): (keys: readonly string[]) => void {
    const { term } = query;
    const asked: Answers = this.#byTerm.get(term) ?? { byQuery: new Map(), characters: OVERHEAD_CHARACTERS };
    this.#byTerm.set(term, asked);
    return (keys) => {
      const { byQuery, characters = 0 } = this.#byTerm.get(term) ?? {};
      const name = nameOf(query);
      if (byQuery !== asked.byQuery || byQuery.has(name)) return;
      const added = keys.reduce((sum, key) => sum + key.length, name.length + OVERHEAD_CHARACTERS);
      this.#byTerm.set(term, { byQuery: byQuery.set(name, keys), characters: characters + added });
    };
  }

  follow({ before, after }: Change): void {
    if (this.#byTerm.size === 0) return;
    // Nothing tells what terms a corrupt record had.
    if (before?.damage?.cause === 'corrupt' || after?.damage?.cause === 'corrupt') this.clear();
    const [had, has] = [termsOf(before), termsOf(after)];
    for (const term of had) if (!has.includes(term)) this.#byTerm.delete(term);
    for (const term of has) if (!had.includes(term)) this.#byTerm.delete(term);
  }

  clear(): void {
    this.#byTerm.clear();
  }
}

const termsOf = (entry: Entry | undefined): string[] => (entry && RecordView.of(entry.record)?.terms) ?? [];
