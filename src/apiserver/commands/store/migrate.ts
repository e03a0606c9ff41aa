import { setMaxListeners } from 'node:events';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { silentLogger } from '../../../machinery/logger.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { storeCodec } from '../../registry/stored/store-codec.js';
import type { Backend, ChangeRecord } from '../../storage/backends/backend.js';
import { FORMAT_VERSION } from '../../storage/backends/encoding.js';
import { logBatches } from '../../storage/backup/check-log.js';
import { refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { encryptedBackend } from '../../storage/encryption/encrypted-backend.js';
import { DEFAULT_LIMITS } from '../../storage/limits.js';
import { Store } from '../../storage/store.js';
import { counted, Passes, say, withProgress, type Terminal } from '../terminal.js';
import { closing, encryptionOf, openNamedBackend, type BackendFlags } from './backend-flags.js';
import { isCurrent, survey, type Reading } from './survey.js';

export async function migrate(kinds: readonly Kind[], flags: BackendFlags, terminal: Terminal): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  const passes = new Passes(terminal);
  await closing(await openNamedBackend(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    const { outdated, objects } = await survey(passes.track('reading', backend), reading);
    const rewritten = await withProgress(terminal, { step: 'rewriting', total: outdated.length }, (advance) =>
      rewrite(backend, outdated, { ...reading, advance }),
    );
    await dropOutdatedLog(backend, reading);
    const left = (await survey(passes.track('checking', backend), reading)).outdated.length;
    if (left > 0) {
      throw new Error(
        `a server wrote ${counted(left)} with another key or storage version meanwhile; update it, and run this again`,
      );
    }
    say(terminal.stdout, `Rewrote ${rewritten} of ${counted(objects)}.`);
    say(terminal.stdout, `The store has format version ${FORMAT_VERSION}, the newest that this release knows.`);
  });
}

/** Writes as one more server would, so it undoes no other write, and brings back nothing that was deleted. */
async function rewrite(
  backend: Backend,
  keys: readonly string[],
  { kinds, encryption, advance }: Reading & { advance: (objects: number) => void },
): Promise<number> {
  if (keys.length === 0) return 0;
  const keptOpen = { ...encryptedBackend(backend, encryption), close: () => Promise.resolve() };
  const { signal } = new AbortController();
  setMaxListeners(DEFAULT_LIMITS.maxBatchTransactions, signal);
  let rewritten = 0;
  await closing(await Store.open({ backend: keptOpen, codec: storeCodec(kinds), log: silentLogger }), async (store) => {
    await store.jumpAhead();
    const rewriteOne = (key: string): Promise<void> =>
      store.transact(
        (tx) => {
          const current = tx.get(key);
          if (!current) return;
          tx.put(key, parseStored(current.bytes));
          rewritten++;
        },
        { signal },
      );
    for (let start = 0; start < keys.length; start += DEFAULT_LIMITS.maxBatchTransactions) {
      const batch = keys.slice(start, start + DEFAULT_LIMITS.maxBatchTransactions);
      await Promise.all(batch.map(rewriteOne));
      advance(batch.length);
    }
  });
  return rewritten;
}

/** The log holds earlier values too, of deleted objects as well, which would keep an old key or version in use. */
async function dropOutdatedLog(backend: Backend, reading: Reading): Promise<void> {
  let through: number | undefined;
  for await (const { position, changes } of logBatches(backend)) {
    if (!changes.every((change) => holdsOnlyCurrent(change, reading))) through = position.revision;
  }
  if (through === undefined) return;
  for (let more = true; more;) ({ more } = await backend.compact(through));
}

function holdsOnlyCurrent({ key, before, after }: ChangeRecord, reading: Reading): boolean {
  try {
    return [before?.bytes, after].every((bytes) => bytes === undefined || isCurrent(key, bytes, reading));
  } catch {
    // A value that cannot be read is of no use to a watch either.
    return false;
  }
}
