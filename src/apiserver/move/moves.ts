import type { Kind } from '../../machinery/scheme/kind.js';
import type { Filter } from '../endpoints/exchange.js';
import type { Transaction } from '../storage/types.js';
import { moveEndpoints, type MovingGroup } from './endpoints.js';
import { MoveIn } from './in/move-in.js';
import type { Move, MoveContext } from './move.js';
import { MoveOut } from './out/move-out.js';
import { hasLeft } from './out/state.js';

const movesOf = (context: MoveContext): MovingGroup['moves'] => ({
  in: new MoveIn(context),
  out: new MoveOut(context),
});

/** The server's side of moving its CRDs' groups between etcd and the store. */
export class Moves {
  /** Answers the `crd` commands. */
  readonly endpoints: Filter;
  readonly #moves = new Map<string, Move[]>();
  readonly #store: MoveContext['store'];
  /** The groups whose last request was let through. */
  readonly #served = new Set<string>();

  /** `resources` are all that the server serves. */
  constructor(server: Omit<MoveContext, 'group'>) {
    const movable = server.resources.filter(({ kind, home }) => kind.crd && !kind.original && home.type === 'store');
    const groups = [...new Set(movable.map(({ kind }) => kind.group))].map((group) => {
      const context = { ...server, group, resources: movable.filter(({ kind }) => kind.group === group) };
      return { context, moves: movesOf(context) };
    });
    for (const { context, moves } of groups) this.#moves.set(context.group, Object.values(moves));
    this.#store = server.store;
    this.endpoints = moveEndpoints(groups);
  }

  readonly gate: Filter = ({ info }) => {
    if (info.kind !== 'resource') return;
    const moves = this.#moves.get(info.group);
    if (moves === undefined) return;
    this.#served.delete(info.group);
    for (const move of moves) move.gate(info);
    this.#served.add(info.group);
  };

  readonly fence = (tx: Transaction, { group }: Kind): void => {
    for (const move of this.#moves.get(group) ?? []) move.fence(tx);
  };

  isWritable({ group }: Kind): boolean {
    return this.#moves.get(group)?.every((move) => move.isWritable()) ?? true;
  }

  hasLeft(group: string): boolean {
    return this.#moves.get(group)?.some((move) => move instanceof MoveOut && hasLeft(move.state())) ?? false;
  }

  /** False for a group that may still be in etcd: the store's count would then wipe out a quota's usage. */
  isCounted(kind: Kind): boolean {
    const { group } = kind;
    const isHere = !this.#moves.has(group) || this.#served.has(group) || this.#store.count(`${group}/`) > 0;
    return isHere && this.isWritable(kind);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#moves.values()].flat().map(async (move) => move.close()));
  }
}
