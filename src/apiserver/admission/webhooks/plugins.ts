import { internalError } from '../../../machinery/errors/status.js';
import { followRules, inRunningOrder, type RuleSource } from '../rule-source.js';
import type { PluginContext, StandardPlugin } from '../standard-plugin.js';
import { parseConfiguration, type WebhookConfiguration, type Webhook } from './configuration.js';
import { mutateByWebhooks } from './mutate.js';
import { ServiceResolver } from './service-resolver.js';
import { WebhookTransport } from './transport.js';
import { validateByWebhooks } from './validate.js';

export const mutatingAdmissionWebhook: StandardPlugin = {
  name: 'MutatingAdmissionWebhook',
  start(context) {
    const { webhooks, transport, lifeCycle } = open(context, this.name, 'mutatingwebhookconfigurations');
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
    const { webhooks, transport, lifeCycle } = open(context, this.name, 'validatingwebhookconfigurations');
    return {
      ...lifeCycle,
      validate(request) {
        const all = webhooks.inOrder();
        return all.length > 0 ? validateByWebhooks({ context, transport }, all, request) : undefined;
      },
    };
  },
};

function open(context: PluginContext, plugin: string, plural: string) {
  const { client } = context.cluster;
  const webhooks = new WebhookSource(context, plural);
  const transport = new WebhookTransport({
    services: new ServiceResolver(client),
    cluster: client,
    logins: context.configuration?.loginsOf(plugin),
    env: process.env,
  });
  const lifeCycle = {
    hasSynced: () => webhooks.hasSynced,
    close() {
      webhooks.close();
      transport.close();
    },
  };
  return { webhooks, transport, lifeCycle };
}

/** The webhooks of one type that may match this server's kinds. */
class WebhookSource {
  readonly #configurations: RuleSource<WebhookConfiguration>;
  /** Undefined after a change, until the next write asks. */
  #inOrder: readonly Webhook[] | undefined;

  constructor(context: PluginContext, plural: string) {
    const resource = { group: 'admissionregistration.k8s.io', version: 'v1', plural };
    this.#configurations = followRules(context, resource, {
      parse: (object, origin) => parseConfiguration(object, origin, context.kinds),
      onChange: ({ after }) => {
        this.#inOrder = undefined;
        if (after?.kind !== 'broken') return;
        const fields = { resource: plural, name: after.name, why: after.why };
        context.cluster.log.error(fields, 'writes are refused until an unreadable webhook configuration is mended');
      },
    });
  }

  get hasSynced(): boolean {
    return this.#configurations.hasSynced;
  }

  /** In their configurations' order, then as listed. Throws 500 while one is broken: it may be about any write. */
  inOrder(): readonly Webhook[] {
    return (this.#inOrder ??= webhooksOf(this.#configurations.values().sort(inRunningOrder)));
  }

  close(): void {
    this.#configurations.close();
  }
}

function webhooksOf(configurations: readonly WebhookConfiguration[]): Webhook[] {
  const webhooks: Webhook[] = [];
  let before = 0;
  for (const each of configurations) {
    if (each.kind === 'broken')
      throw internalError(`cannot read the webhook configuration "${each.name}": ${each.why}`);
    for (const webhook of each.webhooks) webhooks.push({ ...webhook, index: before + webhook.index });
    before += each.listed;
  }
  return webhooks;
}
