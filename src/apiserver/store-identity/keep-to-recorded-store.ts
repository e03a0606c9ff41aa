import type { HealthCheck } from '../endpoints/health.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import { guardStore, type GuardOptions } from './guard.js';

export interface StoreRecordOptions {
  readonly storage: string;
  readonly storeRecord?: NamespacedName;
  readonly nodeName?: string;
}

export interface RecordedStore {
  readonly problem: () => string | undefined;
  readonly needsLog: () => boolean;
  readonly readiness: readonly HealthCheck[];
  close(): void | Promise<void>;
}

export const UNGUARDED: RecordedStore = {
  problem: () => undefined,
  needsLog: () => false,
  readiness: [],
  close: () => undefined,
};

/** The split-brain guard, if `--store-record` asks for it. */
export function keepToRecordedStore(
  { storeRecord: record, storage, nodeName }: StoreRecordOptions,
  parts: Pick<GuardOptions, 'program' | 'cluster' | 'backend' | 'startEpoch' | 'holdsObjects'>,
): RecordedStore {
  if (record === undefined) return UNGUARDED;
  const guard = guardStore({ ...parts, record, storage, nodeName });
  return {
    problem: () => guard.problem(),
    needsLog: () => guard.needsLog(),
    readiness: [{ name: 'store-identity', passes: () => guard.problem() === undefined }],
    close: () => guard.close(),
  };
}
