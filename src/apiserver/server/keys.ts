import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Logger } from '../../machinery/logger.js';
import type { HealthCheck } from '../endpoints/health.js';
import type { Resource } from '../registry/resource.js';
import { storedKinds, unstoredResources } from '../registry/stored/stored-kinds.js';
import { fingerprintOf, parseEncryptionConfig, readEncryptionText } from '../storage/encryption/encryption-config.js';
import { NO_ENCRYPTION, type Encryption } from '../storage/encryption/encryption.js';
import type { Store } from '../storage/store.js';

/** The file is read by name each time: a watch on it would miss a Secret volume's swap of a link further up. */
const POLL_INTERVAL_MS = 2000;

/** The readiness check whose note is the fingerprint of the configuration in use. */
export const KEYS_CHECK = 'encryption-config';

/** The encryption keys of `--encryption-provider-config`, as the file has them now. */
export class Keys {
  readonly #file: string | undefined;
  readonly #resources: readonly Resource[];
  #current = NO_ENCRYPTION;
  #text = '';

  static async read(file: string | undefined, resources: readonly Resource[]): Promise<Keys> {
    const keys = new Keys(file, resources);
    if (file !== undefined) await keys.#load(file, () => Promise.resolve());
    return keys;
  }

  private constructor(file: string | undefined, resources: readonly Resource[]) {
    this.#file = file;
    this.#resources = resources;
  }

  get current(): Encryption {
    return this.#current;
  }

  /** It never fails. It shows whoever rotates a key which file a server has. */
  get readiness(): HealthCheck[] {
    return this.#file === undefined
      ? []
      : [{ name: KEYS_CHECK, passes: () => true, note: () => fingerprintOf(this.#text) }];
  }

  /** Gives the store each new set of keys, and then calls `onChange`. A file that cannot be used is logged once. */
  follow(store: Store, log: Logger, onChange: () => Promise<void>): { close(): Promise<void> } {
    const closing = new AbortController();
    const { signal } = closing;
    const poll = async (file: string): Promise<void> => {
      for (let lastFailure: string | undefined; !signal.aborted;) {
        try {
          await sleep(POLL_INTERVAL_MS, undefined, { signal });
          if (await this.#load(file, (next) => store.useKeys(next, signal))) {
            await onChange();
            log.info({ fingerprint: fingerprintOf(this.#text) }, 'reloaded the encryption configuration');
          }
          lastFailure = undefined;
        } catch (error) {
          const why = messageOf(error);
          const isNews = why !== lastFailure && !closing.signal.aborted;
          if (isNews)
            log.error({ why }, 'cannot reload the encryption configuration, so the previous one stays in use');
          lastFailure = why;
        }
      }
    };
    const polling = this.#file === undefined ? undefined : poll(this.#file);
    return {
      async close() {
        closing.abort();
        await polling;
      },
    };
  }

  /** False if the file is as it was. */
  async #load(file: string, use: (next: Encryption) => Promise<void>): Promise<boolean> {
    const text = await readEncryptionText(file);
    if (text === this.#text && this.#current !== NO_ENCRYPTION) return false;
    const served = [...storedKinds(this.#resources), ...unstoredResources(this.#resources)];
    const next = parseEncryptionConfig({ file, text }, served);
    await use(next);
    [this.#current, this.#text] = [next, text];
    return true;
  }
}
