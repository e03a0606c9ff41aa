import { conflict } from '../../../machinery/errors/status.js';
import type { Call } from '../verbs.js';

/** Only writers on other servers can make one lose again and again. */
const MAX_ATTEMPTS = 100;

export const LOST_RACE = Symbol('lost race');

export const modifiedMeanwhile = ({ codec, name }: Call) =>
  conflict(
    codec.kind,
    name,
    'the object has been modified; please apply your changes to the latest version and try again',
  );

/**
 * Runs a write again when another got to its object first. The losers take turns, and newcomers queue behind them:
 * were all to retry at once, only one would win each round. Writes that meet nobody never wait.
 */
export class Rematches {
  /** For each contended object, the turn of the last in line. A line is no longer than the requests in flight. */
  readonly #lines = new Map<string, Promise<unknown>>();

  async untilWon<T>(call: Call, attempt: () => Promise<T | typeof LOST_RACE>): Promise<T> {
    const key = `${call.namespace}/${call.name}`;
    if (!this.#lines.has(key)) {
      const result = await attempt();
      if (result !== LOST_RACE) return result;
    }

    const turn = (this.#lines.get(key) ?? Promise.resolve()).then(() => retry(call, attempt));
    const over = turn.catch(() => undefined);
    this.#lines.set(key, over);
    await over;
    if (this.#lines.get(key) === over) this.#lines.delete(key);
    return turn;
  }
}

async function retry<T>(call: Call, attempt: () => Promise<T | typeof LOST_RACE>): Promise<T> {
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    call.signal.throwIfAborted();
    const result = await attempt();
    if (result !== LOST_RACE) return result;
  }
  throw modifiedMeanwhile(call);
}
