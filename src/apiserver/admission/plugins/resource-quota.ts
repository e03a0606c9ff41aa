import { parseQuantity } from '../../../machinery/quantity.js';
import { groupsOf } from '../../../machinery/scheme/aliases.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { StandardPlugin } from '../standard-plugin.js';
import { Quotas } from './quotas.js';

/**
 * Enforces `count/RESOURCE.GROUP`, which kube-apiserver does not do for what it proxies. The limits come from the
 * cluster, and the count from the store at the moment of the commit, so racing creates cannot exceed them.
 */
export const resourceQuota: StandardPlugin = {
  name: 'ResourceQuota',

  start({ cluster, kinds, configuration }) {
    const quotas = new Quotas(cluster, kinds);
    const requiredQuota = (kind: Kind) =>
      configuration &&
      groupsOf(kind, kinds)
        .map((group) => configuration.requiredQuota({ group, plural: kind.plural }))
        .find(Boolean);

    return {
      validate(request) {
        const { operation, namespace, kind } = request;
        if (operation !== 'CREATE' || !kind.namespaced) return;
        let isCovered = false;
        for (const { name, counts } of quotas.in(namespace)) {
          for (const { key, limit } of counts.filter((count) => count.kind === originalOf(kind))) {
            isCovered = true;
            request.checkAtCommit((state) => {
              const used = state.count(kind, namespace);
              // A limit that cannot be read admits nothing.
              if (parseQuantity(limit)?.gte(used + 1)) return;
              throw request.refuse(
                `exceeded quota: ${name}, requested: ${key}=1, used: ${key}=${used}, limited: ${key}=${limit}`,
              );
            });
          }
        }
        const required = isCovered ? undefined : requiredQuota(kind);
        if (required) throw request.refuse(`insufficient quota to consume: ${required}`);
      },
      quotas,
      hasSynced: () => quotas.hasSynced,
      close: () => quotas.close(),
    };
  },
};
