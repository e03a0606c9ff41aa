import { Counter, Histogram } from 'prom-client';
import { certificateMetrics, metricsHandler } from './metrics.js';
import { processRegistry } from './process-metrics.js';
import { requestMetrics } from './request-metrics.js';

/** From an answer out of memory to the longest that kube-apiserver waits. */
const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30];

/** The metrics of a server of webhooks. */
export function reviewMetrics() {
  const registry = processRegistry();
  const registers = [registry];
  const total = new Counter({
    name: 'webhook_reviews_total',
    help: "Reviews that were answered, by the webhook's path.",
    labelNames: ['webhook', 'outcome'],
    registers,
  });
  const duration = new Histogram({
    name: 'webhook_review_duration_seconds',
    help: 'How long reviews took.',
    labelNames: ['webhook'],
    buckets: BUCKETS,
    registers,
  });
  return {
    requests: requestMetrics(registry, { kinds: [], subresources: [] }, () => 0),
    servingCertificateChanged: certificateMetrics(registry),
    handler: metricsHandler(registry),
    /** Gives the function to call with the outcome. */
    startReview(webhook: string): (outcome: string) => void {
      const stopTimer = duration.startTimer({ webhook });
      return (outcome) => {
        stopTimer();
        total.inc({ webhook, outcome });
      };
    },
    close: () => registry.clear(),
  };
}

export type ReviewMetrics = ReturnType<typeof reviewMetrics>;
