import type { Logger } from '../../machinery/logger.js';
import type { Stored } from '../crd/stranding.js';
import { KIND_RECORDS_PREFIX } from '../registry/stored/kind-record.js';
import { storeCodec } from '../registry/stored/store-codec.js';
import { storedKinds, unstoredResources } from '../registry/stored/stored-kinds.js';
import type { MaintainedBackend } from '../storage/backends/maintained-backend.js';
import { openBackend } from '../storage/backends/open-backend.js';
import { serveBackups } from '../storage/backup/backup-socket.js';
import { refuseUnfinishedCopy, whileFinished } from '../storage/backup/unfinished-copy.js';
import { readEncryptionConfig } from '../storage/encryption/encryption-config.js';
import { NO_ENCRYPTION, type Encryption } from '../storage/encryption/encryption.js';
import { Store } from '../storage/store.js';
import type { ApiDefinition } from './api-definition.js';
import type { Closers } from './closers.js';
import type { ServerOptions } from './options.js';

export interface OpenStore {
  readonly store: Store;
  readonly backend: MaintainedBackend;
}

export async function openStore(
  { resources, backends }: ApiDefinition,
  options: ServerOptions,
  log: Logger,
  closers: Closers,
  keepsLog = (): boolean => false,
): Promise<OpenStore & { readonly encryption: Encryption }> {
  const kinds = storedKinds(resources);
  const { storage, encryptionProviderConfig: configFile } = options;
  const served = [...kinds, ...unstoredResources(resources)];
  const encryption = configFile === undefined ? NO_ENCRYPTION : await readEncryptionConfig(configFile, served);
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
  const store = closers.add(
    await Store.open({ backend: whileFinished(stored), codec, encryption, log, limits, keepsLog }),
  );
  closers.add(await serveBackups(storage, stored, log));
  log.info({ revision: store.revision, ...store.usage }, 'opened the store');
  return { store, backend: stored, encryption };
}

/** Throws if the kinds would strand what was stored under a CRD. A server that has never had one loads no such code. */
export async function refuseStranding(stored: Stored): Promise<void> {
  if (!stored.kinds.some(({ crd }) => crd) && stored.store.count(KIND_RECORDS_PREFIX) === 0) return;
  await (await import('../crd/stranding.js')).refuseStranding(stored);
}
