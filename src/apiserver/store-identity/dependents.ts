import type { ClusterClient } from '../../client/cluster-client.js';
import { listAt, stringAt, stringsAt } from '../../client/fields.js';
import { messageOf } from '../../machinery/errors/message-of.js';

export interface Owner {
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface Search {
  /** The groups that this server serves. They are not listed: their objects go with the backend. */
  readonly ownGroups: ReadonlySet<string>;
  readonly isLost: (owner: Owner) => boolean;
  /** The owners of one dependent come one after the other. */
  readonly onDependent: (dependent: string, owner: Owner) => void | Promise<void>;
  readonly onUnreadable: (resource: string, why: string) => void;
}

/** As kubectl pages, within kube-apiserver's own limit for a request. */
const PAGE_SIZE = 500;
const TIMEOUT_MS = 60_000;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

/** Goes through every resource that the garbage collector does, a page at a time. */
export async function findDependents(client: ClusterClient, search: Search): Promise<void> {
  for await (const [dependent, owner] of lostOwners(client, search)) await search.onDependent(dependent, owner);
}

async function* lostOwners(client: ClusterClient, search: Search): AsyncIterable<[dependent: string, owner: Owner]> {
  for await (const { resource, path } of collections(client, search)) {
    try {
      for await (const object of objectsAt(client, path)) {
        const name = [stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')];
        for (const owner of listAt(object, 'metadata', 'ownerReferences').map(ownerIn).filter(search.isLost)) {
          yield [`${resource} ${name.filter(Boolean).join('/')}`, owner];
        }
      }
    } catch (error) {
      search.onUnreadable(resource, messageOf(error));
    }
  }
}

const ownerIn = (reference: unknown): Owner => ({
  group: /^(.*)\//.exec(stringAt(reference, 'apiVersion'))?.[1] ?? '',
  kind: stringAt(reference, 'kind'),
  name: stringAt(reference, 'name'),
  uid: stringAt(reference, 'uid'),
});

/** Each resource once, in the first of its group's versions that has it. */
export async function* collections(
  client: ClusterClient,
  { ownGroups, onUnreadable }: Pick<Search, 'ownGroups' | 'onUnreadable'>,
): AsyncIterable<{ resource: string; path: string }> {
  const get = (path: string) => client.send({ method: 'GET', path, timeoutMs: TIMEOUT_MS });
  const versions = listAt(await get('/apis'), 'groups').flatMap((group) =>
    listAt(group, 'versions').map((version) => ({
      group: stringAt(group, 'name'),
      path: `/apis/${stringAt(version, 'groupVersion')}`,
    })),
  );
  const seen = new Set<string>();
  for (const { group, path } of [{ group: '', path: '/api/v1' }, ...versions]) {
    if (ownGroups.has(group)) continue;
    const discovered = await get(path).catch((error: unknown) => onUnreadable(path, messageOf(error)));
    for (const entry of listAt(discovered, 'resources')) {
      const [plural, verbs] = [stringAt(entry, 'name'), stringsAt(entry, 'verbs')];
      const resource = group ? `${plural}.${group}` : plural;
      if (plural.includes('/') || !verbs.includes('list') || !verbs.includes('delete') || seen.has(resource)) continue;
      seen.add(resource);
      yield { resource, path: `${path}/${plural}` };
    }
  }
}

export async function* objectsAt(client: ClusterClient, path: string): AsyncIterable<unknown> {
  let token = '';
  do {
    const query = { limit: String(PAGE_SIZE), ...(token ? { continue: token } : {}) };
    const call = { method: 'GET', path, query, accept: METADATA_ONLY, timeoutMs: TIMEOUT_MS } as const;
    const page = await client.send(call);
    yield* listAt(page, 'items');
    token = stringAt(page, 'metadata', 'continue');
  } while (token);
}
