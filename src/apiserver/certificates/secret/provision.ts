import { setMaxListeners } from 'node:events';
import { abortable } from '../../../machinery/abort.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import { CHECK_INTERVAL_MS, keepReconciling } from '../../cluster/keep-reconciling.js';
import type { ServingCertificate } from '../files.js';
import type { CaHolder } from './ca-holder.js';
import { keyPem } from './content.js';
import { LIFETIMES, type Lifetimes } from './plan.js';
import { Reconciler } from './reconciler.js';

export interface ProvisionOptions {
  readonly cluster: Cluster;
  readonly secret: NamespacedName;
  readonly service: NamespacedName;
  readonly holders: readonly CaHolder[];
  /** Whether to pass over an APIService that is missing or points elsewhere, as one does before its group moves in. */
  readonly skipsOthers?: boolean;
  /** Gives up the wait for the first certificate. After that, only `close()` ends the work. */
  readonly signal: AbortSignal;
  readonly lifetimes?: Lifetimes;
  readonly now?: () => number;
  readonly checkIntervalMs?: number;
}

export interface ProvisionedCertificate {
  /** The one to serve at this moment. */
  readonly certificate: ServingCertificate;
  onChange(listener: (certificate: ServingCertificate) => void): void;
  /** Whether every holder has been seen to trust it. It stays true, so that the cluster's outage is not ours. */
  isPublished(): boolean;
  close(): void;
}

/** Keeps a CA and a certificate in a Secret, and the CA in its holders. Resolves once there is one to serve. */
export async function provisionCertificate(options: ProvisionOptions): Promise<ProvisionedCertificate> {
  const { signal, lifetimes = LIFETIMES, now = Date.now, checkIntervalMs = CHECK_INTERVAL_MS } = options;
  signal.throwIfAborted();
  const closing = new AbortController();
  // Each holder listens, and an API may have many versions.
  setMaxListeners(0, closing.signal);
  const listeners: ((certificate: ServingCertificate) => void)[] = [];
  let current: ServingCertificate;
  const reconciler = new Reconciler({
    ...options,
    lifetimes,
    now,
    signal: closing.signal,
    onSwitch({ certificate, key }) {
      current = { cert: certificate.toString(), key: keyPem(key) };
      for (const listener of listeners) listener(current);
    },
  });
  const first = new Promise((resolve) => listeners.push(resolve));
  void keepReconciling(reconciler, checkIntervalMs, closing.signal);
  try {
    await abortable(first, signal);
  } catch (error) {
    closing.abort();
    throw error;
  }
  return {
    get certificate() {
      return current;
    },
    onChange: (listener) => void listeners.push(listener),
    isPublished: () => reconciler.isPublished,
    close: () => closing.abort(),
  };
}
