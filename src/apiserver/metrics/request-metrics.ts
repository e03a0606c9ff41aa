import { Counter, Gauge, type Registry } from 'prom-client';
import { isLongRunning, type RequestInfo } from '../../machinery/request-info.js';
import type { Exchange } from '../endpoints/exchange.js';
import { dryRunLabel, REQUEST_LABELS, requestLabels, servedVersion, type Served } from './request-labels.js';
import { byKey, seriesHistogram, type Series } from './series.js';

const SLI_BUCKETS = [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 45, 60];

export interface RequestMetrics {
  track(exchange: Exchange): void;
  terminated(info: RequestInfo, code: number): void;
}

/** `webhookSeconds` knows a request by its signal. */
export function requestMetrics(
  registry: Registry,
  served: Served,
  webhookSeconds: (request: AbortSignal) => number,
): RequestMetrics {
  const registers = [registry];
  const total = new Counter({
    name: 'apiserver_request_total',
    help: 'Finished requests.',
    labelNames: [...REQUEST_LABELS, 'dry_run', 'code'],
    registers,
  });
  const startDuration = seriesHistogram(registry, {
    name: 'apiserver_request_duration_seconds',
    help: 'How long requests took.',
    buckets: [0.005, 0.025, ...SLI_BUCKETS],
  });
  const startSliDuration = seriesHistogram(registry, {
    name: 'apiserver_request_sli_duration_seconds',
    help: 'How long requests took, less their time in admission webhooks.',
    buckets: SLI_BUCKETS,
  });
  const seriesFor = byKey<{ sli: Series; durations: ReturnType<typeof byKey<Series>> }>();
  const longRunning = new Gauge({
    name: 'apiserver_longrunning_requests',
    help: 'Open watches, and streams that follow.',
    labelNames: REQUEST_LABELS,
    registers,
  });
  const terminations = new Counter({
    name: 'apiserver_request_terminations_total',
    help: 'Requests that timed out, or were turned away under load.',
    labelNames: [...REQUEST_LABELS, 'code'],
    registers,
  });
  const deprecated = new Gauge({
    name: 'apiserver_requested_deprecated_apis',
    help: '1 for each deprecated API that has been asked for.',
    labelNames: ['group', 'version', 'resource', 'subresource', 'removed_release'],
    registers,
  });

  return {
    track(exchange) {
      const startedMs = performance.now();
      const { info, request, response } = exchange;
      const labels = requestLabels(served, info, request.headers['content-type']);
      if (servedVersion(served.kinds, info)?.deprecationWarning !== undefined) {
        const { group, version, resource, subresource } = labels;
        deprecated.set({ group, version, resource, subresource, removed_release: '' }, 1);
      }
      if (isLongRunning(info)) {
        longRunning.inc(labels);
        exchange.onClose(() => longRunning.dec(labels));
      }
      exchange.onClose(() => {
        const seconds = (performance.now() - startedMs) / 1000;
        const dry_run = dryRunLabel(info);
        const code = response.headersSent ? response.statusCode : 0;
        // Field by field: a spread that adds a field takes V8 several times as long.
        const { verb, group, version, resource, subresource, scope, component } = labels;
        total.inc({ verb, group, version, resource, subresource, scope, component, dry_run, code });
        const { sli, durations } = seriesFor(`${verb} ${group} ${version} ${resource} ${subresource} ${scope}`, () => ({
          sli: startSliDuration(labels),
          durations: byKey(),
        }));
        durations(dry_run, () => startDuration({ ...labels, dry_run })).observe(seconds);
        sli.observe(seconds - webhookSeconds(exchange.signal));
      });
    },
    terminated: (info, code) => terminations.inc({ ...requestLabels(served, info), code }),
  };
}
