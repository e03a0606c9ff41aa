import { Counter, Gauge, type Registry } from 'prom-client';
import type { AdmissionObserver } from '../admission/standard-plugin.js';

export function manifestMetrics(registry: Registry): AdmissionObserver['manifestsLoaded'] {
  const registers = [registry];
  const loads = new Counter({
    name: 'apiserver_manifest_admission_config_controller_automatic_reloads_total',
    help: 'Loads of admission manifests from files.',
    labelNames: ['plugin', 'status'],
    registers,
  });
  const lastLoad = new Gauge({
    name: 'apiserver_manifest_admission_config_controller_automatic_reload_last_timestamp_seconds',
    help: 'When admission manifests were last loaded, or last refused.',
    labelNames: ['plugin', 'status'],
    registers,
  });
  const inForce = new Gauge({
    name: 'apiserver_manifest_admission_config_controller_last_config_info',
    help: 'The hash of the admission manifests that are in force.',
    labelNames: ['plugin', 'hash'],
    registers,
  });
  const hashes = new Map<string, string>();

  return ({ plugin, status, hash }) => {
    loads.inc({ plugin, status });
    lastLoad.setToCurrentTime({ plugin, status });
    inForce.remove({ plugin, hash: hashes.get(plugin) ?? '' });
    inForce.set({ plugin, hash }, 1);
    hashes.set(plugin, hash);
  };
}
