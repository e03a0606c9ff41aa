import { Counter, exponentialBuckets, Histogram, type Registry } from 'prom-client';

const BUCKETS = exponentialBuckets(0.001, 2, 15);

/** `mode` is undefined for an attempt that was refused. */
export function impersonationMetrics(registry: Registry): (mode: string | undefined, seconds: number) => void {
  const common = { labelNames: ['mode', 'decision'], registers: [registry] };
  const attempts = new Counter({
    ...common,
    name: 'apiserver_impersonation_attempts_total',
    help: 'Requests that asked to act as another user.',
  });
  const duration = new Histogram({
    ...common,
    name: 'apiserver_impersonation_attempts_duration_seconds',
    help: 'How long it took to decide on them.',
    buckets: BUCKETS,
  });
  return (mode, seconds) => {
    const labels = { mode: mode ?? '', decision: mode === undefined ? 'denied' : 'allowed' };
    attempts.inc(labels);
    duration.observe(labels, seconds);
  };
}
