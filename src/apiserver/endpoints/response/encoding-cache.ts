import { LRUCache } from 'lru-cache';
import type { Item } from '../../registry/verbs.js';

/** Holds some 50,000 ordinary objects in a second version. */
const MAX_CACHE_BYTES = 128 * 1024 * 1024;
/** What an entry costs on the heap, besides its bytes. */
const ENTRY_OVERHEAD_BYTES = 400;

type Encodings = readonly { readonly name: string; readonly bytes: Buffer }[];

/** Objects in forms other than the stored one, so that many lists and watchers share one conversion. */
export class EncodingCache {
  readonly #cache = new LRUCache<Item, Encodings>({
    maxSize: MAX_CACHE_BYTES,
    // An entry keeps its item alive after the store has dropped it, so the item counts too.
    sizeCalculation: (encodings, item) =>
      encodings.reduce((sum, { bytes }) => sum + bytes.length + ENTRY_OVERHEAD_BYTES, item.bytes.length),
  });

  get(item: Item, name: string, encode: () => string | Buffer): Buffer {
    if (item.isTransient) return Buffer.from(encode());
    const encodings = this.#cache.get(item) ?? [];
    const known = encodings.find((encoding) => encoding.name === name);
    if (known !== undefined) return known.bytes;
    const encoded = encode();
    // A slice of Node's shared pool would keep the whole pool alive.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(encoded));
    if (typeof encoded === 'string') bytes.write(encoded);
    else encoded.copy(bytes);
    this.#cache.set(item, [...encodings, { name, bytes }]);
    return bytes;
  }
}
