import { setImmediate } from 'node:timers/promises';
import type { Encryption } from '../encryption/encryption.js';
import { isBookkeeping } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import type { Snapshot } from '../types.js';
import type { Follower } from './follower.js';
import { isLocked, SAMPLE_OBJECTS } from './load-cache.js';

/** Entries that are decoded before other work gets a turn. */
const ENTRIES_PER_STEP = 200;

interface Dependencies {
  readonly follower: Follower;
  readonly records: RecordCodec;
  /** One like `records`, with the new keys. */
  readonly trial: RecordCodec;
  readonly snapshot: Snapshot;
  /** Resolves once every batch that has been built is in the cache. */
  readonly flush: () => Promise<void>;
  readonly signal: AbortSignal;
}

/** Puts other encryption keys in use while the Store serves. Rejects, and changes nothing, if they would lock objects away. */
export async function changeKeys(encryption: Encryption, deps: Dependencies): Promise<void> {
  const { follower, records, flush } = deps;
  await refuseIfLocking(deps);
  records.useKeys(encryption);
  follower.cache.noteNewKeys();
  await flush();
  // Each entry remembers whether it could be decrypted, and whether a write that changes nothing must store it again.
  const steps = follower.cache.objects.decodeAgain((entry) => decodeWith(records, entry));
  for (let count = 1; !steps.next().done; count++) if (count % ENTRIES_PER_STEP === 0) await setImmediate();
}

async function refuseIfLocking({ follower, trial, snapshot, signal }: Dependencies): Promise<void> {
  for (const prefix of follower.cache.usage.kinds().filter((kind) => !isBookkeeping(kind))) {
    for await (const { entries } of snapshot.scan({ range: { prefix }, limit: SAMPLE_OBJECTS, signal })) {
      const readable = entries.slice(0, SAMPLE_OBJECTS).filter((entry) => !isLocked(entry));
      const locked = readable.map((entry) => decodeWith(trial, entry)).find(isLocked);
      if (locked) throw new Error(locked.damage?.message);
      if (entries.length > 0) break;
    }
  }
}

const decodeWith = (records: RecordCodec, { key, revision, record }: Entry): Entry =>
  records.decode({ key, revision, bytes: record });
