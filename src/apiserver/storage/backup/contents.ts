// What a backup holds and what it lacks, as far as that shows without the encryption keys.
import { crc32 } from 'node:zlib';
import { parseStored } from '../../../machinery/codec/json-text.js';
import type { ObjectRecord } from '../backends/backend.js';
import { IDENTITY } from '../encryption/encryption.js';
import { isBookkeeping } from '../key-range.js';
import { partsOf } from '../records/open-record.js';
import { hasHeader } from '../records/record.js';
import type { ObjectSource, Taken } from './object-source.js';

/** About a megabyte of keys. Further ones are only counted. */
const MAX_NAMED = 10_000;

export interface Contents {
  readonly taken: Taken;
  /** With the damaged ones. */
  readonly objects: number;
  readonly damaged: number;
  /** The first `MAX_NAMED`. */
  readonly damagedKeys: readonly string[];
  /** Of the keys that were asked for, those whose record is intact. */
  readonly foundKeys: readonly string[];
}

/** Takes note of the records of one snapshot, on their way to somewhere else. */
export class Inventory {
  readonly #wanted: ReadonlySet<string>;
  readonly #seen = { objects: 0, damaged: 0, damagedKeys: new Array<string>(), foundKeys: new Array<string>() };

  constructor(wanted: ReadonlySet<string> = new Set()) {
    this.#wanted = wanted;
  }

  of(source: ObjectSource): ObjectSource {
    return {
      snapshot: (visit) =>
        source.snapshot((records) => {
          for (const record of records) this.#note(record);
          return visit(records);
        }),
    };
  }

  end(taken: Taken): Contents {
    return { taken, ...this.#seen };
  }

  #note(record: ObjectRecord): void {
    const [seen, { key }] = [this.#seen, record];
    if (!isBookkeeping(key)) seen.objects++;
    if (!isIntact(record)) {
      if (++seen.damaged <= MAX_NAMED) seen.damagedKeys.push(key);
    } else if (this.#wanted.has(key)) seen.foundKeys.push(key);
  }
}

export async function inspect(source: ObjectSource, wanted?: ReadonlySet<string>): Promise<Contents> {
  const inventory = new Inventory(wanted);
  return inventory.end(await inventory.of(source).snapshot(() => undefined));
}

function isIntact(record: ObjectRecord): boolean {
  try {
    const { payload, reference, body } = partsOf(record);
    // Format version 1 has no checksum. A later record whose first byte is damaged looks like one of those.
    if (!hasHeader(record.bytes) && IDENTITY.recognises(payload)) parseStored(payload);
    return !reference || (body !== undefined && crc32(body) === reference.checksum);
  } catch {
    return false;
  }
}

/** The objects that some backups lack, or hold damaged, and that an older one may have. */
export class Gaps {
  readonly #keys = new Set<string>();
  /** Any older backup that lacks fewer may have one of these. */
  #unnamed = 0;

  get keys(): ReadonlySet<string> {
    return this.#keys;
  }

  get areClosed(): boolean {
    return this.#keys.size === 0 && this.#unnamed === 0;
  }

  /** `older` must come from looking for `keys`. */
  areNarrowedBy(older: Contents): boolean {
    return older.foundKeys.length > 0 || (older.objects > 0 && unnamedIn(older) < this.#unnamed);
  }

  /** Takes a backup into account that is older than those so far. */
  keep(contents: Contents): void {
    for (const key of contents.foundKeys) this.#keys.delete(key);
    this.#unnamed = Math.max(unnamedIn(contents), contents.objects > 0 ? 0 : this.#unnamed);
    for (const key of [...contents.damagedKeys, ...(contents.taken.lost?.keys ?? [])]) {
      if (this.#keys.has(key) || this.#keys.size < 2 * MAX_NAMED) this.#keys.add(key);
      else this.#unnamed++;
    }
  }
}

// Lost objects count even where they are named, since the next backup may no longer know their names.
const unnamedIn = ({ damaged, damagedKeys, taken }: Contents): number =>
  damaged - damagedKeys.length + (taken.lost?.count ?? 0);
