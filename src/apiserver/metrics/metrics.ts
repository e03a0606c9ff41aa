import { X509Certificate } from 'node:crypto';
import { Counter, Gauge, type Metric, type Registry } from 'prom-client';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { AdmissionPlugin } from '../admission/plugin.js';
import type { AdmissionObserver } from '../admission/standard-plugin.js';
import type { Exchange } from '../endpoints/exchange.js';
import { sendBody } from '../endpoints/response/body-writer.js';
import type { PathHandler } from '../endpoints/response/fixed-document.js';
import type { Rejection } from '../fairness/fairness.js';
import { mutationMetrics, pluginMetrics, policyMetrics, webhookMetrics } from './admission-metrics.js';
import { impersonationMetrics } from './impersonation-metrics.js';
import { manifestMetrics } from './manifest-metrics.js';
import { processRegistry } from './process-metrics.js';
import { requestMetrics, type RequestMetrics } from './request-metrics.js';
import { registerStateMetrics, type ServerState } from './state-metrics.js';

/** One server's metrics. Names, labels and buckets are kube-apiserver's, so that its dashboards work. */
export class Metrics {
  readonly #registry = processRegistry();
  readonly #plugins = pluginMetrics(this.#registry);
  readonly #requests: RequestMetrics;
  readonly #auditEvents = this.#counter('apiserver_audit_event_total', 'Audit events made.');
  readonly #auditLevels = this.#counter('apiserver_audit_level_total', 'Audit events made, by level.', 'level');
  readonly #auditErrors = this.#counter('apiserver_audit_error_total', 'Audit events lost.', 'plugin');
  readonly #auditRejections = this.#counter(
    'apiserver_audit_requests_rejected_total',
    'Requests refused because the audit webhook did not take their event.',
  );
  readonly #rejections = this.#counter(
    'apiserver_flowcontrol_rejected_requests_total',
    'Requests that got 429 because their flow had more than its share.',
    'flow_schema',
    'priority_level',
    'reason',
  );

  readonly servingCertificateChanged = certificateMetrics(this.#registry);

  readonly admissionObserver: AdmissionObserver = {
    webhookCalled: webhookMetrics(this.#registry),
    manifestsLoaded: manifestMetrics(this.#registry),
    policyChecked: policyMetrics(this.#registry),
    mutationEvaluated: mutationMetrics(this.#registry),
  };

  readonly impersonationAttempted = impersonationMetrics(this.#registry);

  /** Serves `/metrics`. */
  readonly handler = metricsHandler(this.#registry);

  constructor(state: ServerState) {
    this.#requests = requestMetrics(this.#registry, state, this.#plugins.webhookSeconds);
    registerStateMetrics(this.#registry, state);
    // An alert on its increase would miss a series that first appears with the loss.
    for (const plugin of ['log', 'webhook']) this.#auditErrors.inc({ plugin }, 0);
  }

  add(metrics: readonly Metric[]): void {
    for (const metric of metrics) this.#registry.registerMetric(metric);
  }

  /** Follows a request to its end. */
  track(exchange: Exchange): void {
    this.#requests.track(exchange);
  }

  /** The server has ended a request to protect itself: a time-out or a 429. */
  terminated(info: RequestInfo, code: number): void {
    this.#requests.terminated(info, code);
  }

  rejected({ info, flow, reason }: Rejection): void {
    this.#rejections.inc({ flow_schema: flow.schemaName, priority_level: flow.level.name, reason });
    if (reason !== 'cancelled') this.terminated(info, 429);
  }

  measurePlugin(plugin: AdmissionPlugin): AdmissionPlugin {
    return this.#plugins.measure(plugin);
  }

  auditEvent(level: string): void {
    this.#auditEvents.inc();
    this.#auditLevels.inc({ level });
  }

  auditError(plugin: string): void {
    this.#auditErrors.inc({ plugin });
  }

  auditRejection(): void {
    this.#auditRejections.inc();
  }

  close(): void {
    this.#registry.clear();
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.#registry] });
  }
}

export const metricsHandler =
  (registry: Registry): PathHandler =>
  async (exchange) =>
    sendBody(exchange, 200, registry.contentType, Buffer.from(await registry.metrics()));

/** Gives the function to call with each new serving certificate. */
export function certificateMetrics(registry: Registry): (cert: string | Buffer) => void {
  const expiry = new Gauge({
    name: 'apiserver_serving_certificate_expiration_timestamp_seconds',
    help: 'When the certificate in use expires, in Unix time.',
    registers: [registry],
  });
  return (cert) => expiry.set(Date.parse(new X509Certificate(cert).validTo) / 1000);
}
