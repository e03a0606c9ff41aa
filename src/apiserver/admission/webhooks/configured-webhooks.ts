import type { Informer } from '../../../client/informer.js';
import { internalError } from '../../../machinery/errors/status.js';
import { follow, type Cluster } from '../../cluster/follow.js';
import { parseConfiguration, type Configuration, type Webhook } from './configuration.js';

/** The cluster's webhooks of one type. */
export class ConfiguredWebhooks {
  readonly #informer: Informer<Configuration>;
  /** Undefined after a change, until the next write asks. */
  #inOrder: readonly Webhook[] | undefined;

  constructor(cluster: Cluster, plural: string) {
    const resource = { group: 'admissionregistration.k8s.io', version: 'v1', plural };
    this.#informer = follow(cluster, resource, {
      parse: parseConfiguration,
      onChange: ({ after }) => {
        this.#inOrder = undefined;
        if (after?.kind !== 'broken') return;
        const fields = { resource: plural, name: after.name, why: after.why };
        cluster.log.error(fields, 'writes are refused until an unreadable webhook configuration is mended');
      },
    });
  }

  get hasSynced(): boolean {
    return this.#informer.hasSynced;
  }

  /** By their configuration's name, then as listed. Throws 500 while one is broken: it may be about any write. */
  inOrder(): readonly Webhook[] {
    return (this.#inOrder ??= this.#informer
      .values()
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap(webhooksOf));
  }

  close(): void {
    this.#informer.close();
  }
}

function webhooksOf(configuration: Configuration): readonly Webhook[] {
  if (configuration.kind === 'usable') return configuration.webhooks;
  throw internalError(`cannot read the webhook configuration "${configuration.name}": ${configuration.why}`);
}
