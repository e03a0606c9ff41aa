import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { ObjectRecord } from '../backends/backend.js';

/** They take 4 MiB. Among 3 million objects, one that differs brings a dozen others under suspicion. */
const BUCKETS = 2 ** 18;
const WORDS = 4;

const bucketOf = (key: string): number => crc32(key) % BUCKETS;

/** Enough to compare two sets of records, which come in any order, without holding them or their keys. */
export class Digests {
  /** For each bucket of keys, the sum of its records' hashes. */
  readonly #sums = new Uint32Array(BUCKETS * WORDS);

  add({ key, revision, bytes }: ObjectRecord): void {
    const hash = createHash('sha256').update(`${revision} ${key.length} ${key}`).update(bytes).digest();
    const sum = this.#sumFor(key);
    sum.forEach((word, index) => (sum[index] = word + hash.readUInt32BE(index * 4)));
  }

  equals(other: Digests): boolean {
    return Buffer.from(this.#sums.buffer).equals(Buffer.from(other.#sums.buffer));
  }

  /** True for each key whose record differs or is in only one of the two, and for the others in its bucket. */
  mayDiffer(other: Digests, key: string): boolean {
    const theirs = other.#sumFor(key);
    return this.#sumFor(key).some((word, index) => word !== theirs[index]);
  }

  #sumFor(key: string): Uint32Array {
    const start = bucketOf(key) * WORDS;
    return this.#sums.subarray(start, start + WORDS);
  }
}
