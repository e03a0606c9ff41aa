import { collectDefaultMetrics, Registry } from 'prom-client';

/** Gauges of prom-client's whose names say that they are counters, which promtool refuses. */
const MISNAMED = ['handles', 'requests', 'resources'].map((each) => `nodejs_active_${each}_total`);

/** A registry that has the metrics of the process. */
export function processRegistry(): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  return registry;
}
