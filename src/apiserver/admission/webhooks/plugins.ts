import type { Informer } from '../../../client/informer.js';
import { internalError } from '../../../machinery/errors/status.js';
import { follow, type Cluster } from '../../cluster/follow.js';
import type { PluginContext, StandardPlugin } from '../standard-plugin.js';
import { parseConfiguration, type WebhookConfiguration, type Webhook } from './configuration.js';
import { mutateByWebhooks } from './mutate.js';
import { ServiceResolver } from './service-resolver.js';
import { WebhookTransport } from './transport.js';
import { validateByWebhooks } from './validate.js';

export const mutatingAdmissionWebhook: StandardPlugin = {
  name: 'MutatingAdmissionWebhook',
  start(context) {
    const { webhooks, transport, lifeCycle } = open(context, 'mutatingwebhookconfigurations');
    const dispatcher = { context, transport };
    return {
      ...lifeCycle,
      mutate(request) {
        const all = webhooks.inOrder();
        return all.length > 0 ? mutateByWebhooks(dispatcher, all, request) : undefined;
      },
    };
  },
};

export const validatingAdmissionWebhook: StandardPlugin = {
  name: 'ValidatingAdmissionWebhook',
  start(context) {
    const { webhooks, transport, lifeCycle } = open(context, 'validatingwebhookconfigurations');
    return {
      ...lifeCycle,
      validate(request) {
        const all = webhooks.inOrder();
        return all.length > 0 ? validateByWebhooks({ context, transport }, all, request) : undefined;
      },
    };
  },
};

function open({ cluster }: PluginContext, plural: string) {
  const webhooks = new WebhookSource(cluster, plural);
  const transport = new WebhookTransport(new ServiceResolver(cluster.client));
  const lifeCycle = {
    hasSynced: () => webhooks.hasSynced,
    close() {
      webhooks.close();
      transport.close();
    },
  };
  return { webhooks, transport, lifeCycle };
}

/** The cluster's webhooks of one type. */
class WebhookSource {
  readonly #informer: Informer<WebhookConfiguration>;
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

function webhooksOf(configuration: WebhookConfiguration): readonly Webhook[] {
  if (configuration.kind === 'usable') return configuration.webhooks;
  throw internalError(`cannot read the webhook configuration "${configuration.name}": ${configuration.why}`);
}
