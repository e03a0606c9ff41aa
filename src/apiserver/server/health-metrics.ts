import { Gauge, type Metric } from 'prom-client';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import { backupState, type BackupState } from '../cluster/backup-record.js';
import type { Cluster } from '../cluster/follow.js';
import type { Store } from '../storage/store.js';
import { readRecord } from '../store-identity/record.js';

/** A scrape does not wait longer for kube-apiserver. It then shows what was last read. */
const RECORD_TIMEOUT_MS = 2000;

export const availabilityMetric = (store: Store, storeProblem: () => string | undefined): Metric =>
  new Gauge({
    name: 'apiserver_storage_available',
    help: '1 while the store is the recorded one, and can be read, written and decrypted.',
    registers: [],
    collect() {
      this.set(Number(store.isAvailable && storeProblem() === undefined));
    },
  });

/** From the ConfigMap in which the backup job reports, which is read at each scrape. */
export function backupMetrics({ client, log }: Cluster, record: NamespacedName): Metric[] {
  let configMap: unknown;
  let reading: Promise<void> | undefined;
  async function state(): Promise<BackupState | undefined> {
    await (reading ??= readRecord(client, record, RECORD_TIMEOUT_MS)
      .then((read) => void (configMap = read))
      .catch((err: unknown) => log.warn({ err }, 'cannot read the record of backups'))
      .finally(() => (reading = undefined)));
    return configMap === undefined ? undefined : backupState(configMap, Date.now());
  }

  return [
    new Gauge({
      name: 'apiserver_backup_problem',
      help: "1 while the newest backup is stale, the last run has failed, or backups share the store's disk.",
      labelNames: ['problem'],
      registers: [],
      async collect() {
        const { isStale = true, failure = '', sharesDisk = false } = (await state()) ?? {};
        this.set({ problem: 'stale' }, Number(isStale));
        this.set({ problem: 'failed' }, Number(failure !== ''));
        this.set({ problem: 'shares_disk' }, Number(sharesDisk));
      },
    }),
    new Gauge({
      name: 'apiserver_backup_last_success_timestamp_seconds',
      help: 'When the newest backup was taken, in Unix time, or 0.',
      registers: [],
      async collect() {
        this.set(((await state())?.newest?.takenAt.getTime() ?? 0) / 1000);
      },
    }),
  ];
}
