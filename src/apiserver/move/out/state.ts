import { isRecord } from '../../../machinery/json.js';

/**
 * ```text
 * (no record) ⇄ copying ⇄ paused ─► leaving ─► repairing ─► out
 * ```
 * Up to `paused` the store has the truth, and from `leaving` on etcd has.
 */
export type MoveOutState =
  /** `run` names the one command that may go on. */
  | { readonly phase: 'copying'; readonly run: string }
  | { readonly phase: 'paused'; readonly run: string; readonly sinceMs: number }
  | Left;

export interface Left {
  readonly phase: 'leaving' | 'repairing' | 'out';
  /** When the last copy was created, by the cluster's clock. A later object of the same name is another one. */
  readonly copiedUntil: string;
}

export const hasLeft = (state: MoveOutState | undefined): state is Left =>
  state !== undefined && 'copiedUntil' in state;

const PHASES: readonly unknown[] = [
  'copying',
  'paused',
  'leaving',
  'repairing',
  'out',
] satisfies MoveOutState['phase'][];

/** Only the server writes a state, so one with a known phase has the rest too. */
const isState = (value: unknown): value is MoveOutState => isRecord(value) && PHASES.includes(value.phase);

export function parseState(value: unknown): MoveOutState {
  if (!isState(value)) throw new Error('the move was begun by another release, and only that can finish it');
  return value;
}
