import type { PluginContext, StandardPlugin } from '../standard-plugin.js';
import { ConfiguredWebhooks } from './configured-webhooks.js';
import { mutateByWebhooks } from './mutate.js';
import { Patcher } from './patcher.js';
import { ServiceHosts } from './service-hosts.js';
import { WebhookTransport } from './transport.js';
import { validateByWebhooks } from './validate.js';

export const mutatingAdmissionWebhook: StandardPlugin = {
  name: 'MutatingAdmissionWebhook',
  start(context) {
    const { webhooks, transport, lifeCycle } = open(context, 'mutatingwebhookconfigurations');
    const dispatch = { context, transport, patcher: new Patcher() };
    return {
      ...lifeCycle,
      mutate(request) {
        const all = webhooks.inOrder();
        return all.length > 0 ? mutateByWebhooks(dispatch, all, request) : undefined;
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
  const webhooks = new ConfiguredWebhooks(cluster, plural);
  const transport = new WebhookTransport(new ServiceHosts(cluster.client));
  const lifeCycle = {
    hasSynced: () => webhooks.hasSynced,
    close() {
      webhooks.close();
      transport.close();
    },
  };
  return { webhooks, transport, lifeCycle };
}
