import type { Kind } from '../../../machinery/scheme/kind.js';
import { unstoredResources } from '../../registry/stored/stored-kinds.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { headOf } from '../../storage/backends/backend.js';
import type { MaintainedBackend, OpenOptions } from '../../storage/backends/maintained-backend.js';
import { openBackend } from '../../storage/backends/open-backend.js';
import { isEmpty } from '../../storage/backup/object-source.js';
import { readEncryptionConfig } from '../../storage/encryption/encryption-config.js';
import { NO_ENCRYPTION, type Encryption } from '../../storage/encryption/encryption.js';
import type { CrdFlags } from '../crd-flag.js';

/** What the flags say about a backend. */
export interface BackendFlags extends CrdFlags {
  readonly storage: string;
  readonly storagePasswordFile?: string | undefined;
  readonly encryptionProviderConfig?: string | undefined;
  readonly evenIfRetired?: boolean;
  /** Not a flag: the API's own, which `storage` may name. */
  readonly backends?: ApiDefinition['backends'];
  /** Not a flag: the API's own, which the encryption configuration may name. */
  readonly resources?: ApiDefinition['resources'];
}

/** Makes no backend unless told to: a mistyped path must not pass for an empty backend. */
export async function openNamedBackend(
  { storage, storagePasswordFile, evenIfRetired = false, backends }: BackendFlags,
  options: Pick<OpenOptions, 'create' | 'upgrade'> = {},
): Promise<MaintainedBackend> {
  if (storage === 'memory:') throw new Error('a "memory:" store ends with its process, so no command can work on it');
  return openBackend(
    storage,
    { create: false, ...options, evenIfRetired, passwordFile: storagePasswordFile },
    backends,
  );
}

/** Leaves a store of an older format as it is, so that the release that wrote it can go on using it. */
export const openToRead = (flags: BackendFlags): Promise<MaintainedBackend> =>
  openNamedBackend(flags, { upgrade: false });

/** For a copy or a restore. A store that is going to be refused, and may be in use, is not upgraded first. */
export async function openTarget(
  flags: BackendFlags,
  mark: string,
  { create = true } = {},
): Promise<MaintainedBackend> {
  const upgrade = await closing(
    await openNamedBackend(flags, { create, upgrade: false }),
    async (backend) => (await headOf(backend)).commit.startsWith(mark) || isEmpty(backend),
  );
  return openNamedBackend(flags, { upgrade });
}

export async function closing<R extends { close(): void | Promise<void> }, T>(
  resource: R,
  work: (resource: R) => Promise<T>,
): Promise<T> {
  try {
    return await work(resource);
  } finally {
    await resource.close();
  }
}

export const encryptionOf = async (
  { encryptionProviderConfig: file, resources = [] }: BackendFlags,
  kinds: readonly Kind[],
): Promise<Encryption> =>
  file === undefined ? NO_ENCRYPTION : readEncryptionConfig(file, [...kinds, ...unstoredResources(resources)]);
