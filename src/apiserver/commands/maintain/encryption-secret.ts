import { posix } from 'node:path';
import { stringAt } from '../../../client/fields.js';
import { storedKinds, unstoredResources } from '../../registry/stored/stored-kinds.js';
import { parseEncryptionConfig } from '../../storage/encryption/encryption-config.js';
import type { Encryption } from '../../storage/encryption/encryption.js';
import { corePath } from '../doctor/installation.js';
import type { Workload } from '../doctor/workload.js';
import type { Site } from './site.js';

/** The server's encryption configuration, in the Secret that its pods mount. */
export interface EncryptionSecret {
  /** In the pods. */
  readonly file: string;
  readonly path: string;
  readonly key: string;
  readonly text: string;
  readonly resourceVersion: string;
}

/** Undefined if the server encrypts nothing. */
export async function readEncryptionSecret({ workload, send }: Site): Promise<EncryptionSecret | undefined> {
  const file = workload.flag('encryption-provider-config');
  if (file === undefined) return undefined;
  const secret = workload.secretAt(posix.dirname(file));
  if (!secret) throw new Error(`${workload.reference} does not take ${file} from a Secret`);
  const [path, key] = [corePath(secret.namespace, 'secrets', secret.name), posix.basename(file)];
  const found = await send('GET', path);
  const text = Buffer.from(stringAt(found, 'data', key), 'base64').toString();
  return { file, path, key, text, resourceVersion: stringAt(found, 'metadata', 'resourceVersion') };
}

export function keysIn({ installation: { api } }: Site, secret: Pick<EncryptionSecret, 'file' | 'text'>): Encryption {
  return parseEncryptionConfig(secret, [...storedKinds(api.resources), ...unstoredResources(api.resources)]);
}

/** For a Job, which has the server's volumes but not its arguments. */
export const keysFlag = (workload: Workload): string[] =>
  workload.flagValues('encryption-provider-config').map((file) => `--encryption-provider-config=${file}`);
