import { hasCode } from '../../../client/api-error.js';
import type { ClusterClient } from '../../../client/cluster-client.js';
import { booleanAt, listAt, stringAt } from '../../../client/fields.js';
import type { ClusterResource } from '../../cluster/follow.js';

/** How long to wait for the cluster to say which resource holds a policy's parameters, or its mutating policies. */
const DISCOVERY_TIMEOUT_MS = 10_000;
/** Nothing else goes into the path. */
const API_VERSION = /^(?:([a-z0-9][a-z0-9.-]*)\/)?([a-z0-9][a-z0-9-]*)$/;

export interface DiscoveredResource extends ClusterResource {
  readonly namespaced: boolean;
}

/** A kind's resource in the first of the versions that has it. Undefined if none has. Rejects if the cluster cannot say. */
export async function discover(
  client: ClusterClient,
  { kind, apiVersions, signal }: { kind: string; apiVersions: readonly string[]; signal?: AbortSignal },
): Promise<DiscoveredResource | undefined> {
  for (const apiVersion of apiVersions) {
    const [, group = '', version] = API_VERSION.exec(apiVersion) ?? [];
    if (version === undefined) continue;
    const path = `${group ? '/apis' : '/api'}/${apiVersion}`;
    const list = await client
      .send({ method: 'GET', path, timeoutMs: DISCOVERY_TIMEOUT_MS, signal })
      .catch((error: unknown) => {
        if (!hasCode(error, 404)) throw error;
      });
    const found = listAt(list, 'resources').find(
      (resource) => stringAt(resource, 'kind') === kind && !stringAt(resource, 'name').includes('/'),
    );
    if (found) return { group, version, plural: stringAt(found, 'name'), namespaced: booleanAt(found, 'namespaced') };
  }
  return undefined;
}
