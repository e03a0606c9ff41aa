// The backup job reports in a ConfigMap. The server turns that into metrics, and `doctor` into findings.
import { stringAt } from '../../client/fields.js';
import { parseDurationMs } from '../../machinery/duration.js';

/** What the job writes. The manifests add `maxAge`, after which a backup is stale. */
export interface BackupReport {
  /** Why the last run failed. Empty if it did not. */
  readonly failure: string;
  /** Empty if backups have nowhere to go. */
  readonly archive: string;
  readonly sharesDisk: 'true' | 'false';
  readonly newest: string;
  readonly newestTakenAt: string;
}

export interface BackupState {
  readonly failure: string;
  /** Undefined until the job has run. */
  readonly archive: string | undefined;
  readonly sharesDisk: boolean;
  readonly newest: { readonly name: string; readonly takenAt: Date } | undefined;
  readonly isStale: boolean;
}

export function backupState(configMap: unknown, nowMs: number): BackupState {
  const field = (key: keyof BackupReport | 'maxAge') => stringAt(configMap, 'data', key);
  const archive = field('sharesDisk') ? field('archive') : undefined;
  const newest = field('newest') ? { name: field('newest'), takenAt: new Date(field('newestTakenAt')) } : undefined;
  const sinceMs = newest?.takenAt.getTime() ?? Date.parse(stringAt(configMap, 'metadata', 'creationTimestamp'));
  const isStale = archive !== '' && nowMs - sinceMs > (parseDurationMs(field('maxAge')) ?? Infinity);
  return { failure: field('failure'), archive, sharesDisk: field('sharesDisk') === 'true', newest, isStale };
}
