import { listAt, stringAt } from '../../../client/fields.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { parseQuantity } from '../../../machinery/quantity.js';
import { follow } from '../../cluster/follow.js';
import type { StandardPlugin } from '../standard-plugin.js';

interface Quota {
  readonly namespace: string;
  readonly name: string;
  /** By such names as `count/shelves.example.com`, as they were written. */
  readonly limits: ReadonlyMap<string, string>;
}

/**
 * Enforces `count/RESOURCE.GROUP`, which kube-apiserver does not do for what it proxies. The limits come from the
 * cluster, and the count from the store at the moment of the commit, so racing creates cannot exceed them.
 */
export const resourceQuota: StandardPlugin = {
  name: 'ResourceQuota',

  start({ cluster }) {
    const byNamespace = new Map<string, Map<string, Quota>>();
    const informer = follow(
      cluster,
      { group: '', version: 'v1', plural: 'resourcequotas' },
      {
        parse: parseQuota,
        onChange({ before, after }) {
          const quota = after ?? before;
          if (quota === undefined) return;
          const quotas = byNamespace.get(quota.namespace) ?? new Map<string, Quota>();
          if (after === undefined) quotas.delete(quota.name);
          else quotas.set(quota.name, after);
          if (quotas.size === 0) byNamespace.delete(quota.namespace);
          else byNamespace.set(quota.namespace, quotas);
        },
      },
    );

    return {
      validate(request) {
        const { operation, namespace, kind } = request;
        if (operation !== 'CREATE') return;
        const counted = `count/${qualifiedName(kind)}`;
        for (const { name, limits } of byNamespace.get(namespace)?.values() ?? []) {
          const limit = limits.get(counted);
          if (limit === undefined) continue;
          request.checkAtCommit((state) => {
            const used = state.count(kind, namespace);
            // A limit that cannot be read admits nothing.
            if (parseQuantity(limit)?.gte(used + 1)) return;
            throw request.refuse(
              `exceeded quota: ${name}, requested: ${counted}=1, used: ${counted}=${used}, limited: ${counted}=${limit}`,
            );
          });
        }
      },
      hasSynced: () => informer.hasSynced,
      close: () => informer.close(),
    };
  },
};

function parseQuota(object: unknown): Quota {
  const hard = valueAt(object, ['spec', 'hard']);
  // Scopes select among pods and volume claims, so a quota that has any counts nothing else.
  const isScoped =
    listAt(object, 'spec', 'scopes').length + listAt(object, 'spec', 'scopeSelector', 'matchExpressions').length > 0;
  const counts = Object.keys(isRecord(hard) && !isScoped ? hard : {}).filter((key) => key.startsWith('count/'));
  return {
    namespace: stringAt(object, 'metadata', 'namespace'),
    name: stringAt(object, 'metadata', 'name'),
    limits: new Map(counts.map((key) => [key, stringAt(hard, key)])),
  };
}
