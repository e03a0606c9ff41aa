import type { Stored } from '../crd/stranding.js';
import { measured, type MeasuredBackend } from '../metrics/storage-metrics.js';
import { KIND_RECORDS_PREFIX } from '../registry/stored/kind-record.js';
import { storeCodec } from '../registry/stored/store-codec.js';
import type { MaintainedBackend } from '../storage/backends/maintained-backend.js';
import { openBackend } from '../storage/backends/open-backend.js';
import { serveBackups } from '../storage/backup/backup-socket.js';
import { refuseUnfinishedCopy, whileFinished } from '../storage/backup/unfinished-copy.js';
import { Store, type StoreOptions } from '../storage/store.js';
import type { ApiDefinition } from './api-definition.js';
import type { Closers } from './closers.js';
import { Keys } from './keys.js';
import type { ServerOptions } from './options.js';

export interface OpenStore {
  readonly store: Store;
  readonly backend: MaintainedBackend;
}

interface Surroundings extends Pick<StoreOptions, 'log' | 'keepsLog' | 'trace'> {
  readonly closers: Closers;
}

export async function openStore(
  { resources, backends }: ApiDefinition,
  options: ServerOptions,
  { closers, ...around }: Surroundings,
): Promise<OpenStore & { readonly keys: Keys; readonly metrics: MeasuredBackend['metrics'] }> {
  const [{ storage }, { log }] = [options, around];
  const keys = await Keys.read(options.encryptionProviderConfig, resources);
  const stored = await openBackend(storage, { passwordFile: options.storagePasswordFile, keepReserve: true }, backends);
  await refuseUnfinishedCopy(closers.add(stored));
  const limits = {
    quotaBytes: options.storageQuotaBytes,
    quotaPercent: options.storageQuotaPercent,
    namespaceQuotaBytes: options.namespaceStorageQuotaBytes,
    cacheBytes: options.storageCacheBytes,
    historyMs: options.storageHistoryMs,
  };
  const codec = storeCodec(resources);
  const { backend, metrics } = measured(whileFinished(stored));
  const store = closers.add(await Store.open({ ...around, backend, codec, encryption: keys.current, limits }));
  closers.add(await serveBackups(storage, stored, log));
  log.info({ revision: store.revision, ...store.usage }, 'opened the store');
  return { store, backend: stored, keys, metrics };
}

/** Throws if the kinds would strand what was stored under a CRD. A server that has never had one loads no such code. */
export async function refuseStranding(stored: Stored): Promise<void> {
  if (!stored.kinds.some(({ crd }) => crd) && stored.store.count(KIND_RECORDS_PREFIX) === 0) return;
  await (await import('../crd/stranding.js')).refuseStranding(stored);
}
