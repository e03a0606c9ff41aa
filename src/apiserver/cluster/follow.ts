import { hasCode } from '../../client/api-error.js';
import type { ClusterClient } from '../../client/cluster-client.js';
import { Informer, type InformerOptions } from '../../client/informer.js';
import { qualifiedName, type GroupResource } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';

export interface Cluster {
  readonly client: ClusterClient;
  readonly log: Logger;
}

export interface ClusterResource extends GroupResource {
  readonly version: string;
}

export const pathOf = ({ group, version, plural }: ClusterResource): string =>
  group ? `/apis/${group}/${version}/${plural}` : `/api/${version}/${plural}`;

/** An informer on all of a resource's objects. If RBAC forbids that, the log says what to grant. */
export function follow<T>(
  { client, log }: Cluster,
  resource: ClusterResource,
  handlers: Pick<InformerOptions<T>, 'parse' | 'onChange' | 'onSync'>,
): Informer<T> {
  const name = qualifiedName(resource);
  const cure = `kubectl create clusterrole NAME --verb=get,list,watch --resource=${name}, and bind it to the server's account`;
  let hasNamedCure = false;
  return new Informer({
    ...handlers,
    client,
    path: pathOf(resource),
    onError(err) {
      const isForbidden = hasCode(err, 403);
      if (!isForbidden) log.warn({ err, resource: name }, 'cannot follow a resource of the cluster; retrying');
      else if (!hasNamedCure) log.error({ resource: name, cure }, 'this server may not read a resource that it needs');
      hasNamedCure = isForbidden;
    },
  });
}
