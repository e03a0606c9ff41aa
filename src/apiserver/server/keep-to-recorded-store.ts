import type { Cluster } from '../cluster/follow.js';
import type { OpenWatches } from '../endpoints/open-watches.js';
import type { MaintainedBackend } from '../storage/maintenance.js';
import type { HealthCheck } from './health.js';
import { guardStore } from './identity/guard.js';
import type { ServerOptions } from './options.js';

/** How long a watch may go on listening to a store that has been taken over from. */
const WATCH_CHECK_MS = 1000;

interface Parts {
  readonly program: string;
  readonly cluster: Cluster;
  readonly backend: MaintainedBackend;
  readonly startEpoch: () => Promise<void>;
  readonly watches: OpenWatches;
}

export interface RecordedStore {
  readonly problem: () => string | undefined;
  readonly readiness: readonly HealthCheck[];
  close(): void;
}

/** The split-brain guard, if `--store-record` asks for it. */
export function keepToRecordedStore(
  { storeRecord: record, storage, nodeName }: ServerOptions,
  { watches, ...parts }: Parts,
): RecordedStore {
  if (record === undefined) return { problem: () => undefined, readiness: [], close: () => undefined };
  const guard = guardStore({ ...parts, record, storage, nodeName });
  const passes = () => guard.problem() === undefined;
  const timer = setInterval(() => {
    if (!passes()) watches.endOpen();
  }, WATCH_CHECK_MS);
  return {
    problem: () => guard.problem(),
    readiness: [{ name: 'store-identity', passes }],
    close() {
      clearInterval(timer);
      guard.close();
    },
  };
}
