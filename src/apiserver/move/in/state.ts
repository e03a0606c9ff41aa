import { isRecord } from '../../../machinery/json.js';
import type { ServerAddress } from '../api-services.js';

/**
 * ```text
 * copying ⇄ copied ─► paused ─► comparing ⇄ compared ─► (no record)
 *    │        │         ▼
 *    └────────┴───► reverting ─► stopped ─► discarding ─► (no record)
 * ```
 */
const PHASES = ['copying', 'copied', 'paused', 'comparing', 'compared', 'reverting', 'stopped', 'discarding'] as const;

export type Phase = (typeof PHASES)[number];

/** A CRD of the cluster, as it was when the move began. */
export interface MovingCrd {
  readonly name: string;
  readonly uid: string;
  readonly plural: string;
  readonly servedVersions: readonly string[];
  readonly storageVersion: string;
  /** Whether etcd may hold objects in other versions too. */
  readonly hasOlderObjects: boolean;
}

/** etcd's revisions, by the CRD's name. */
export type Revisions = Readonly<Record<string, number>>;

export interface MoveInState {
  readonly phase: Phase;
  readonly crds: readonly MovingCrd[];
  /** The command gives it when it asks for the switch. */
  readonly address?: ServerAddress | undefined;
  /** The server that does the work. It writes the record every second, or another takes over. */
  readonly holder?: string | undefined;
  /** How many objects the phase has been through. The copy goes through each twice. */
  readonly progress: number;
  /** Why the move has stopped, or why the comparison has failed. */
  readonly problem?: string | undefined;
  /** Every change up to these has reached the store. A later one is a late write. */
  readonly copiedThrough: Revisions;
  readonly pausedAtMs?: number;
  /** When the server began to serve the group, and the store's revision then. */
  readonly opened?: { readonly atMs: number; readonly revision: number };
  readonly comparison?: Comparison | undefined;
  /** Once set, an object that etcd lacks has not been deleted by a client. */
  readonly isEmptying?: boolean;
}

export interface Comparison {
  readonly through: Revisions;
  /** The late writes that were carried over, in all comparisons so far. */
  readonly carried: number;
  readonly conflicts: number;
  /** The first few, each as `RESOURCE NAMESPACE/NAME: WHY`. */
  readonly examples: readonly string[];
}

/** From here on the store has the truth, and the only way back is a move out. */
export const isServed = ({ phase }: MoveInState): boolean => phase === 'comparing' || phase === 'compared';

export const isIdle = ({ phase }: MoveInState): boolean => phase === 'compared' || phase === 'stopped';

export const versionsOf = (crds: readonly MovingCrd[]): string[] => [
  ...new Set(crds.flatMap(({ servedVersions }) => servedVersions)),
];

/** Only the server writes a state, so one with a known phase has the rest too. */
const isState = (value: unknown): value is MoveInState =>
  isRecord(value) && PHASES.some((phase) => phase === value.phase);

export function parseState(value: unknown): MoveInState {
  if (!isState(value)) throw new Error('the move was begun by another release, and only that can finish it');
  return value;
}
