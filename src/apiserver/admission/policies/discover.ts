import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../client/api-error.js';
import { delayMs, type Backoff } from '../../../client/backoff.js';
import { booleanAt, listAt, stringAt } from '../../../client/fields.js';
import type { Cluster, ClusterResource } from '../../cluster/follow.js';

/** How long to wait for the cluster to say which resource holds a policy's parameters. */
const DISCOVERY_TIMEOUT_MS = 10_000;
/** Nothing else goes into the path. */
const API_VERSION = /^(?:([a-z0-9][a-z0-9.-]*)\/)?([a-z0-9][a-z0-9-]*)$/;

export interface DiscoveredResource extends ClusterResource {
  readonly namespaced: boolean;
}

interface DiscoverOptions {
  readonly kind: string;
  /** The preferred one first. */
  readonly apiVersions: readonly string[];
  readonly backoff: Backoff;
  readonly signal: AbortSignal;
}

/** Asks the cluster for a kind's resource until it serves one. Undefined if the signal ends the search. */
export async function discover(
  cluster: Cluster,
  { kind, apiVersions, backoff, signal }: DiscoverOptions,
): Promise<DiscoveredResource | undefined> {
  for (let failures = 1; !signal.aborted; failures++) {
    for (const apiVersion of apiVersions) {
      const resource = await lookUp(cluster, { kind, apiVersion, signal }).catch((err: unknown) => {
        if (!hasCode(err, 404)) cluster.log.debug({ err, apiVersion }, 'discovery failed');
      });
      if (resource) return resource;
    }
    await sleep(delayMs(backoff, failures), undefined, { signal }).catch(() => null);
  }
  return undefined;
}

async function lookUp(
  { client }: Cluster,
  { kind, apiVersion, signal }: { kind: string; apiVersion: string; signal: AbortSignal },
): Promise<DiscoveredResource | undefined> {
  const [, group = '', version] = API_VERSION.exec(apiVersion) ?? [];
  if (version === undefined) return undefined;
  const path = `${group ? '/apis' : '/api'}/${apiVersion}`;
  const list = await client.send({ method: 'GET', path, timeoutMs: DISCOVERY_TIMEOUT_MS, signal });
  signal.throwIfAborted();
  const found = listAt(list, 'resources').find(
    (resource) => stringAt(resource, 'kind') === kind && !stringAt(resource, 'name').includes('/'),
  );
  if (found === undefined) return undefined;
  return { group, version, plural: stringAt(found, 'name'), namespaced: booleanAt(found, 'namespaced') };
}
