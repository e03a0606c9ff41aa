import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Transaction } from '../../storage/types.js';
import type { MoveContext } from '../move.js';
import type { MoveRecord } from '../record.js';
import { isIdle, type MoveInState } from './state.js';

const HEARTBEAT_MS = 1000;

/** One server's turn at a move. Each of its writes checks that the record still names it. */
export class Job {
  readonly context: MoveContext;
  /** Goes into the record with each write. */
  progress = 0;
  readonly #record: MoveRecord<MoveInState>;
  readonly #id = randomUUID();
  readonly #stop = new AbortController();
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(context: MoveContext, record: MoveRecord<MoveInState>) {
    this.context = context;
    this.#record = record;
    setMaxListeners(Infinity, this.signal);
  }

  /** Aborts when the job ends, or the move is taken from it. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get state(): MoveInState {
    return this.#own(this.#record.read());
  }

  /** False if the record has been written since `seen` was read. */
  async take(seen: MoveInState): Promise<boolean> {
    const take = (tx: Transaction) => {
      if (this.#record.in(tx) !== seen || isIdle(seen)) return false;
      this.#record.write(tx, { ...seen, holder: this.#id });
      return true;
    };
    if (!(await this.context.store.transact(take, { signal: this.signal }))) return false;
    this.#heartbeat = setInterval(() => void this.update({}).catch(() => undefined), HEARTBEAT_MS);
    return true;
  }

  transact<T>(run: (tx: Transaction, state: MoveInState) => T, keys: readonly string[] = []): Promise<T> {
    return this.context.store.transact((tx) => run(tx, this.#own(this.#record.in(tx))), { signal: this.signal, keys });
  }

  update(change: Partial<MoveInState> | ((state: MoveInState) => Partial<MoveInState>)): Promise<void> {
    return this.transact((tx, state) => {
      const changed = typeof change === 'function' ? change(state) : change;
      this.#record.write(tx, { ...state, progress: this.progress, ...changed });
    });
  }

  deleteRecord(): Promise<void> {
    return this.transact((tx) => this.#record.delete(tx));
  }

  end(): void {
    clearInterval(this.#heartbeat);
    this.#stop.abort(new Error('the move is no longer in the hands of this server'));
  }

  #own(state: MoveInState | undefined): MoveInState {
    if (state?.holder === this.#id) return state;
    this.end();
    throw this.signal.reason;
  }
}
