import type { HealthCheck } from './health.js';
import { guardStore, type GuardOptions } from './identity/guard.js';
import type { ServerOptions } from './options.js';

export interface RecordedStore {
  readonly problem: () => string | undefined;
  readonly readiness: readonly HealthCheck[];
  close(): void | Promise<void>;
}

export const UNGUARDED: RecordedStore = { problem: () => undefined, readiness: [], close: () => undefined };

/** The split-brain guard, if `--store-record` asks for it. */
export function keepToRecordedStore(
  { storeRecord: record, storage, nodeName }: ServerOptions,
  parts: Pick<GuardOptions, 'program' | 'cluster' | 'backend' | 'startEpoch' | 'holdsObjects'>,
): RecordedStore {
  if (record === undefined) return UNGUARDED;
  const guard = guardStore({ ...parts, record, storage, nodeName });
  return {
    problem: () => guard.problem(),
    readiness: [{ name: 'store-identity', passes: () => guard.problem() === undefined }],
    close: () => guard.close(),
  };
}
