import { readFile } from 'node:fs/promises';
import { abortable } from '../machinery/abort.js';

/** What a client trusts, and what it proves itself with. Certificates and keys are PEM. */
export interface Credentials {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly token?: string;
  /** `USER:PASSWORD`, for basic authentication. A token outranks it. */
  readonly auth?: string;
}

/** The kubelet replaces a token minutes before it expires, and client-go reads it again as often as this. */
export const MAX_CREDENTIALS_AGE_MS = 60_000;
/** Reading may run a credential plugin, which may call a cloud's API. */
const READ_TIMEOUT_MS = 30_000;

export async function readToken(path: string): Promise<string> {
  const token = (await readFile(path, 'utf8')).trim();
  if (!token) throw new Error(`the token file ${path} is empty`);
  return token;
}

/** Reads credentials again from time to time, so that rotated tokens and certificates are followed. */
export class RotatingCredentials {
  readonly #read: () => Promise<Credentials>;
  readonly #nowMs: () => number;
  readonly #timeoutMs: number;
  #last: Credentials | undefined;
  #staleAtMs = 0;
  #reading: Promise<Credentials> | undefined;

  constructor(read: () => Promise<Credentials>, nowMs = () => performance.now(), timeoutMs = READ_TIMEOUT_MS) {
    this.#read = read;
    this.#nowMs = nowMs;
    this.#timeoutMs = timeoutMs;
  }

  async current(): Promise<Credentials> {
    if (this.#last !== undefined && this.#nowMs() < this.#staleAtMs) return this.#last;
    return (this.#reading ??= this.#refresh().finally(() => (this.#reading = undefined)));
  }

  /** For when the cluster has refused them. */
  markStale(): void {
    this.#staleAtMs = 0;
  }

  async #refresh(): Promise<Credentials> {
    try {
      this.#last = await abortable(this.#read(), AbortSignal.timeout(this.#timeoutMs));
    } catch (error) {
      // A file may be caught halfway through its replacement, while what it held still works.
      const wereRefused = this.#staleAtMs === 0;
      if (this.#last === undefined || wereRefused) throw error;
    }
    this.#staleAtMs = this.#nowMs() + MAX_CREDENTIALS_AGE_MS;
    return this.#last;
  }
}
