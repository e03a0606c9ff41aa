import { Counter, Histogram, type CounterConfiguration, type Registry } from 'prom-client';
import type { AdmissionPlugin } from '../admission/plugin.js';
import type { AdmissionObserver } from '../admission/standard-plugin.js';
import type { AdmissionRequest } from '../registry/admission.js';
import { OTHER } from './request-labels.js';
import { byKey, seriesHistogram, type Series } from './series.js';

/** The webhooks or policies that metrics name. Names that come and go would otherwise pile up. */
const MAX_NAMES = 200;
const BUCKETS = [0.005, 0.025, 0.1, 0.5, 1, 2.5];
const POLICY_BUCKETS = [0.0000005, 0.001, 0.01, 0.1, 1];
const WEBHOOK_PLUGINS = new Set(['MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook']);

/** Admits the first names that it is asked about, and no others. */
function nameQuota(): (name: string) => boolean {
  const names = new Set<string>();
  return (name) => names.has(name) || (names.size < MAX_NAMES && names.add(name).has(name));
}

/** A plugin may give any library's promise, and a refusal in it must not pass for a result. */
const isThenable = <T>(value: T | Promise<T>): value is Promise<T> =>
  typeof value === 'object' && value !== null && 'then' in value;

export interface PluginMetrics {
  measure(plugin: AdmissionPlugin): AdmissionPlugin;
  /** How long the request with this signal has spent in webhooks. */
  readonly webhookSeconds: (request: AbortSignal) => number;
}

export function pluginMetrics(registry: Registry): PluginMetrics {
  const startSeries = seriesHistogram(registry, {
    name: 'apiserver_admission_controller_admission_duration_seconds',
    help: 'How long admission plugins took.',
    buckets: BUCKETS,
  });
  const inWebhooks = new WeakMap<AbortSignal, number>();
  const webhookSeconds = (request: AbortSignal) => inWebhooks.get(request) ?? 0;

  function timed<T>(name: string, type: string, step: (request: AdmissionRequest) => T | Promise<T>) {
    const isWebhook = WEBHOOK_PLUGINS.has(name);
    const series = { true: byKey<Series>(), false: byKey<Series>() };
    function record({ operation, signal }: AdmissionRequest, startedMs: number, rejected: 'true' | 'false'): void {
      const seconds = (performance.now() - startedMs) / 1000;
      series[rejected](operation, () => startSeries({ name, type, operation, rejected })).observe(seconds);
      if (isWebhook) inWebhooks.set(signal, webhookSeconds(signal) + seconds);
    }
    // Most steps have nothing to wait for, and a promise would cost more than they do.
    return (request: AdmissionRequest): T | Promise<T> => {
      const startedMs = performance.now();
      const passed = (result: T): T => {
        record(request, startedMs, 'false');
        return result;
      };
      const refused = (error: unknown): never => {
        record(request, startedMs, 'true');
        throw error;
      };
      try {
        const result = step(request);
        return isThenable(result) ? Promise.resolve(result).then(passed, refused) : passed(result);
      } catch (error) {
        return refused(error);
      }
    };
  }

  return {
    webhookSeconds,
    measure: (plugin) => ({
      name: plugin.name,
      ...(plugin.mutate && { mutate: timed(plugin.name, 'admit', plugin.mutate.bind(plugin)) }),
      ...(plugin.validate && { validate: timed(plugin.name, 'validate', plugin.validate.bind(plugin)) }),
    }),
  };
}

/** For kube-apiserver's names that end in `_count`, which promtool refuses for a counter. */
const untypedCounter = (configuration: CounterConfiguration<string>): Counter =>
  Object.assign(new Counter(configuration), { type: 'untyped' });

export function webhookMetrics(registry: Registry): AdmissionObserver['webhookCalled'] {
  const registers = [registry];
  const duration = new Histogram({
    name: 'apiserver_admission_webhook_admission_duration_seconds',
    help: 'How long admission webhooks took.',
    labelNames: ['name', 'type', 'operation', 'rejected'],
    buckets: [...BUCKETS, 10, 25],
    registers,
  });
  const total = new Counter({
    name: 'apiserver_admission_webhook_request_total',
    help: 'Calls to admission webhooks.',
    labelNames: ['name', 'type', 'operation', 'rejected', 'code'],
    registers,
  });
  const rejections = untypedCounter({
    name: 'apiserver_admission_webhook_rejection_count',
    help: 'Writes that a webhook refused, or that were refused because it failed.',
    labelNames: ['name', 'type', 'operation', 'error_type', 'rejection_code'],
    registers,
  });
  const failedOpen = untypedCounter({
    name: 'apiserver_admission_webhook_fail_open_count',
    help: 'Failed calls that the failure policy ignored.',
    labelNames: ['name', 'type'],
    registers,
  });
  const hasRoomFor = nameQuota();

  return ({ type, operation, outcome, seconds, ...call }) => {
    const name = hasRoomFor(call.name) ? call.name : OTHER;
    // A webhook may answer with any number.
    const code = Math.min(Math.max(Math.trunc(call.code), 0), 600);
    const isRejected = outcome === 'denied' || outcome === 'failed-closed';
    const labels = { name, type, operation, rejected: String(isRejected) };
    duration.observe(labels, seconds);
    total.inc({ ...labels, code });
    if (outcome === 'failed-open') failedOpen.inc({ name, type });
    if (isRejected) {
      const errorType = outcome === 'denied' ? 'no_error' : 'calling_webhook_error';
      rejections.inc({ name, type, operation, error_type: errorType, rejection_code: code });
    }
  };
}

export function policyMetrics(registry: Registry): AdmissionObserver['policyChecked'] {
  const shared = {
    labelNames: ['policy', 'policy_binding', 'error_type', 'enforcement_action'],
    registers: [registry],
  };
  const total = new Counter({
    name: 'apiserver_validating_admission_policy_check_total',
    help: 'Checks of validating admission policies.',
    ...shared,
  });
  const duration = new Histogram({
    name: 'apiserver_validating_admission_policy_check_duration_seconds',
    help: 'How long checks of validating admission policies took.',
    buckets: POLICY_BUCKETS,
    ...shared,
  });
  const namesOf = policyNames();

  return ({ action, errorType, seconds, ...names }) => {
    const labels = { ...namesOf(names), error_type: errorType, enforcement_action: action };
    total.inc(labels);
    duration.observe(labels, seconds);
  };
}

export function mutationMetrics(registry: Registry): AdmissionObserver['mutationEvaluated'] {
  const shared = { labelNames: ['policy', 'policy_binding', 'error_type'], registers: [registry] };
  const total = new Counter({
    name: 'apiserver_mutating_admission_policy_check_total',
    help: 'Mutations that mutating admission policies evaluated.',
    ...shared,
  });
  const duration = new Histogram({
    name: 'apiserver_mutating_admission_policy_check_duration_seconds',
    help: 'How long the mutations of mutating admission policies took.',
    buckets: POLICY_BUCKETS,
    ...shared,
  });
  const namesOf = policyNames();

  return ({ errorType, seconds, ...names }) => {
    const labels = { ...namesOf(names), error_type: errorType };
    total.inc(labels);
    duration.observe(labels, seconds);
  };
}

function policyNames(): (names: { policy: string; binding: string }) => { policy: string; policy_binding: string } {
  const hasRoomFor = nameQuota();
  return ({ policy, binding }) =>
    hasRoomFor(`${policy}/${binding}`) ? { policy, policy_binding: binding } : { policy: OTHER, policy_binding: OTHER };
}
