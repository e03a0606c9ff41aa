import type { Option } from 'commander';
import { flag } from './flag.js';

export { withEnvironment } from './flag.js';

/** How to open the store: the same for `serve` and for the `store` commands. */
export const storageFlags = (): Option[] => [
  flag('storage', '--storage <url>', 'where objects are kept: level:DIR, postgres://... or memory:', String),
  flag('storagePasswordFile', '--storage-password-file <file>', "holds the database's password", String),
  flag('encryptionProviderConfig', '--encryption-provider-config <file>', 'an EncryptionConfiguration', String),
];
