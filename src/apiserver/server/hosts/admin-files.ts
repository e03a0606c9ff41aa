import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ignoring, writeAtomically } from '../../certificates/atomic-write.js';

const TOKEN_BYTES = 32;

export const adminKubeconfigIn = (directory: string): string => join(directory, 'admin.kubeconfig');

/** Made once and kept, so that a client goes on working across a restart. */
export async function adminToken(directory: string): Promise<string> {
  const file = join(directory, 'admin.token');
  // Nothing is written if it is there, so that a restart works on a full disk.
  if (!existsSync(file)) {
    await writeAtomically(file, randomBytes(TOKEN_BYTES).toString('hex'), 0o600, link).catch(ignoring('EEXIST'));
  }
  const token = (await readFile(file, 'utf8')).trim();
  if (token.length >= TOKEN_BYTES && /^[!-~]+$/.test(token)) return token;
  throw new Error(`${file} holds no token of ${TOKEN_BYTES} characters or more; delete it to get a new one`);
}
