import { Gauge, type Registry } from 'prom-client';
import { qualifiedName } from '../../machinery/errors/status.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import type { Fairness } from '../fairness/fairness.js';

/** What is looked at only when the metrics are read. */
export interface ServerState {
  readonly kinds: readonly Kind[];
  readonly storedKinds: readonly Kind[];
  /** The names of those that the API declares. */
  readonly subresources: readonly string[];
  readonly versionInfo: Readonly<Record<string, string>>;
  readonly objectCount: (kind: Kind) => number;
  readonly storageUsage: () => { usedBytes: number; quotaBytes: number };
  readonly seats: Fairness['seats'];
}

export function registerStateMetrics(registry: Registry, state: ServerState): void {
  const registers = [registry];
  const seatGauge = (name: string, help: string, figure: 'taken' | 'queued') =>
    new Gauge({
      name,
      help,
      labelNames: ['request_kind'],
      registers,
      collect() {
        this.set({ request_kind: 'readOnly' }, state.seats.reads[figure]);
        this.set({ request_kind: 'mutating' }, state.seats.writes[figure]);
      },
    });
  seatGauge('apiserver_current_inflight_requests', 'Requests that hold a place under the in-flight limits.', 'taken');
  seatGauge('apiserver_current_inqueue_requests', 'Requests that wait for such a place.', 'queued');
  new Gauge({
    name: 'apiserver_storage_objects',
    help: 'Stored objects.',
    labelNames: ['resource'],
    registers,
    collect() {
      for (const kind of state.storedKinds) this.set({ resource: qualifiedName(kind) }, state.objectCount(kind));
    },
  });
  const usageGauge = (name: string, help: string, figure: 'usedBytes' | 'quotaBytes') =>
    new Gauge({
      name,
      help,
      labelNames: ['storage_cluster_id'],
      registers,
      collect() {
        this.set({ storage_cluster_id: 'store-0' }, state.storageUsage()[figure]);
      },
    });
  usageGauge('apiserver_storage_size_bytes', 'What the stored objects count for against the quota.', 'usedBytes');
  usageGauge('apiserver_storage_quota_bytes', 'The size past which creates are refused.', 'quotaBytes');

  const { major, minor, gitVersion, gitCommit, gitTreeState, buildDate, goVersion, compiler, platform } =
    state.versionInfo;
  const build = {
    major,
    minor,
    git_version: gitVersion,
    git_commit: gitCommit,
    git_tree_state: gitTreeState,
    build_date: buildDate,
    go_version: goVersion,
    compiler,
    platform,
  };
  new Gauge({
    name: 'kubernetes_build_info',
    help: 'Always 1. The labels are the fields of /version.',
    labelNames: Object.keys(build),
    registers,
  }).set(build, 1);
}
