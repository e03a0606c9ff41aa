import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { delayMs, type Backoff } from '../../../client/backoff.js';
import { abortable, onAbort } from '../../../machinery/abort.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import type { ServingCertificate } from '../files.js';
import { keyPem } from './content.js';
import { LIFETIMES, type Lifetimes } from './plan.js';
import { Reconciler } from './reconciler.js';

/** Changes are heard of at once. This is for what only the clock brings about. */
const CHECK_INTERVAL_MS = 60_000;
/** Keeps a conflict with another controller over the same objects from flooding the cluster. */
const MIN_PAUSE_MS = 100;
const RETRY: Backoff = { firstDelayMs: 100, factor: 2, maxDelayMs: 5000 };

export interface ProvisionOptions {
  readonly cluster: Cluster;
  readonly secret: NamespacedName;
  readonly service: NamespacedName;
  readonly apiServices: readonly string[];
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
  /** Whether every APIService has been seen to trust it. It stays true, so that the cluster's outage is not ours. */
  isPublished(): boolean;
  close(): void;
}

/** Keeps a CA and a certificate in a Secret, and the CA in the APIServices. Resolves once there is one to serve. */
export async function provisionCertificate(options: ProvisionOptions): Promise<ProvisionedCertificate> {
  const { signal, lifetimes = LIFETIMES, now = Date.now, checkIntervalMs = CHECK_INTERVAL_MS } = options;
  signal.throwIfAborted();
  const closing = new AbortController();
  // Each APIService listens, and an API may have many versions.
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

async function keepReconciling(reconciler: Reconciler, intervalMs: number, closing: AbortSignal): Promise<void> {
  let wakeUp = new AbortController();
  const wake = () => wakeUp.abort();
  onAbort(closing, wake);
  reconciler.watch(wake);
  for (let failures = 0; !closing.aborted;) {
    // Set before the pass, so that a change during it is not missed.
    wakeUp = new AbortController();
    failures = (await reconciler.pass()) ? 0 : failures + 1;
    await pause(MIN_PAUSE_MS, closing);
    await pause(failures > 0 ? delayMs(RETRY, failures) : intervalMs, wakeUp.signal);
  }
}

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);
