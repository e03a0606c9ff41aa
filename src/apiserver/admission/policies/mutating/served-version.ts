import { setTimeout as sleep } from 'node:timers/promises';
import { delayMs } from '../../../../client/backoff.js';
import type { Cluster } from '../../../cluster/follow.js';
import { discover } from '../discover.js';
import { ADMISSION_GROUP } from '../policy.js';
import { MUTATING, MUTATING_VERSIONS } from './spec.js';

/**
 * How often the cluster is asked whether it serves mutating policies, and in which version. A change takes a restart of
 * kube-apiserver, which an informer may take just as long to get over.
 */
const RECHECK_INTERVAL_MS = 5000;
const BACKOFF = { firstDelayMs: 100, factor: 2, maxDelayMs: RECHECK_INTERVAL_MS };

interface Options {
  /** Called with the first answer and each one that differs. Undefined means that the cluster has the API off. */
  readonly onVersion: (version: string | undefined) => void;
  readonly signal: AbortSignal;
  readonly intervalMs?: number;
}

/** Keeps asking until the signal aborts. While the cluster does not answer, the last answer stands. */
export async function followServedVersion(
  { client, log }: Cluster,
  { onVersion, signal, intervalMs = RECHECK_INTERVAL_MS }: Options,
): Promise<void> {
  let known: { version: string | undefined } | undefined;
  const isStopped = () => signal.aborted;
  for (let failures = 0; !isStopped();) {
    // Any version shows all the policies, so the one in use is kept for as long as it is served.
    const versions = new Set([known?.version ?? [], MUTATING_VERSIONS].flat());
    const apiVersions = Array.from(versions, (version) => `${ADMISSION_GROUP}/${version}`);
    try {
      const version = (await discover(client, { kind: MUTATING.kind, apiVersions, signal }))?.version;
      signal.throwIfAborted();
      if (!known || known.version !== version) onVersion(version);
      [known, failures] = [{ version }, 0];
    } catch (err) {
      if (failures++ === 0 && !isStopped())
        log.warn({ err }, 'cannot tell whether the cluster serves mutating policies; retrying');
    }
    await sleep(failures > 0 ? delayMs(BACKOFF, failures) : intervalMs, undefined, { signal }).catch(() => null);
  }
}
