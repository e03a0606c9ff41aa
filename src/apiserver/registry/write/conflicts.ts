import { conflict } from '../../../machinery/errors/status.js';
import type { Call } from '../verbs.js';
import type { Locks } from '../locks.js';

/** Only writers on other servers can cause conflict after conflict. */
const MAX_ATTEMPTS = 100;

/** What an attempt gives if its object was changed after it had read it. */
export const CONFLICT = Symbol('conflict');

export const modifiedMeanwhile = ({ codec, name }: Call) =>
  conflict(
    codec.kind,
    name,
    'the object has been modified; please apply your changes to the latest version and try again',
  );

/**
 * Runs a write again when another got to its object first. The retries for one object run one at a time, and new writes
 * queue behind them: were all to retry at once, only one would succeed each round. A write with no rival never waits.
 */
export async function retryOnConflict<T>(
  locks: Locks,
  call: Call,
  attempt: () => Promise<T | typeof CONFLICT>,
): Promise<T> {
  const key = `${call.namespace}/${call.name}`;
  if (!locks.isHeld(key)) {
    const result = await attempt();
    if (result !== CONFLICT) return result;
  }
  return locks.hold(key, async () => {
    for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
      call.signal.throwIfAborted();
      const result = await attempt();
      if (result !== CONFLICT) return result;
    }
    throw modifiedMeanwhile(call);
  });
}
