import { hasCode } from '../../../client/api-error.js';
import type { Call } from '../../../client/cluster-client.js';
import { Informer } from '../../../client/informer.js';
import { onAbort } from '../../../machinery/abort.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { Cluster } from '../../cluster/follow.js';

/** One call to the cluster about the serving certificate. A silent connection must not hold up a repair for long. */
const CALL_TIMEOUT_MS = 10_000;

export interface ClusterObjectOptions {
  readonly collectionPath: string;
  readonly name: string;
  /** For the log. */
  readonly title: string;
  readonly cures: { readonly forbidden: string; readonly missing: string };
}

/** One object of the cluster, used in ways that RBAC can grant by name. */
export class ClusterObject {
  readonly #cluster: Cluster;
  readonly #options: ClusterObjectOptions;
  readonly #signal: AbortSignal;
  #lastFailure: string | undefined;

  /** `signal` ends its calls and its watch. */
  constructor(cluster: Cluster, options: ClusterObjectOptions, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#options = options;
    this.#signal = signal;
  }

  get title(): string {
    return this.#options.title;
  }

  send(method: Call['method'], body?: object): Promise<unknown> {
    const path = `${this.#options.collectionPath}/${encodeURIComponent(this.#options.name)}`;
    return this.#cluster.client.send({ method, path, body, timeoutMs: CALL_TIMEOUT_MS, signal: this.#signal });
  }

  watch(onChange: () => void): void {
    let hasLogged = false;
    const informer = new Informer({
      client: this.#cluster.client,
      path: this.#options.collectionPath,
      selectors: { fieldSelector: `metadata.name=${this.#options.name}` },
      parse: () => null,
      onChange,
      onError: (error) => {
        if (!hasLogged) this.#log(error);
        hasLogged = true;
      },
    });
    onAbort(this.#signal, () => informer.close());
  }

  /** Logs a failure, with its cure, unless it is the same as the last. Losing a race is no failure. */
  logFailure(error: unknown): void {
    if (hasCode(error, 409) || this.#signal.aborted || messageOf(error) === this.#lastFailure) return;
    this.#lastFailure = messageOf(error);
    this.#log(error);
  }

  markHealthy(): void {
    this.#lastFailure = undefined;
  }

  #log(error: unknown): void {
    const { log } = this.#cluster;
    const { title: object, cures } = this.#options;
    const fields = { object, why: messageOf(error) };
    if (hasCode(error, 403)) {
      log.error({ ...fields, cure: cures.forbidden }, 'this server may not use an object that its certificate needs');
    } else if (hasCode(error, 404)) {
      log.error({ ...fields, cure: cures.missing }, 'an object that the serving certificate needs is missing');
    } else {
      log.warn(fields, 'cannot keep an object of the serving certificate up to date; retrying');
    }
  }
}
