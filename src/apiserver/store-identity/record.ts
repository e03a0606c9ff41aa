import type { ClusterClient } from '../../client/cluster-client.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { StoreIdentity } from '../storage/backends/maintained-backend.js';

/** The backend that serves a cluster. Straight after a take-over, it has only its `id`, and turn 0. */
export interface StoreRecord extends StoreIdentity {
  /** Where the backend is. It holds no password. */
  readonly storage: string | undefined;
  /** For a backend on a node's own disk. */
  readonly node: string | undefined;
  /** For a shared backend: a recent commit, which a clone that was made before it lacks. */
  readonly revision?: number;
  readonly commit?: string;
  /** For a shared backend: whether it held any object at that commit. */
  readonly holdsObjects?: boolean;
}

const KEYS: readonly string[] = [
  'id',
  'turn',
  'run',
  'storage',
  'node',
  'revision',
  'commit',
  'holdsObjects',
] satisfies (keyof StoreRecord)[];

/** One read or write of the store's record. A cluster that is slower than this is asked again. */
const RECORD_TIMEOUT_MS = 10_000;

export const configMapsIn = (namespace: string): string =>
  `/api/v1/namespaces/${encodeURIComponent(namespace)}/configmaps`;

export const recordPath = ({ namespace, name }: NamespacedName): string =>
  `${configMapsIn(namespace)}/${encodeURIComponent(name)}`;

export const readRecord = (
  client: ClusterClient,
  name: NamespacedName,
  timeoutMs = RECORD_TIMEOUT_MS,
): Promise<unknown> => client.send({ method: 'GET', path: recordPath(name), timeoutMs });

/** Undefined if the ConfigMap records no backend. */
export function parseStoreRecord(configMap: unknown): StoreRecord | undefined {
  const field = (key: keyof StoreRecord): string | undefined => {
    const value = valueAt(configMap, ['data', key]);
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  const [id, turn = '', revision = '', commit] = [field('id'), field('turn'), field('revision'), field('commit')];
  if (id === undefined) return undefined;
  return {
    id,
    turn: /^\d{1,15}$/.test(turn) ? Number(turn) : 0,
    run: field('run') ?? '',
    storage: field('storage'),
    node: field('node'),
    ...(commit !== undefined &&
      /^\d{1,16}$/.test(revision) && {
        revision: Number(revision),
        commit,
        holdsObjects: field('holdsObjects') === 'true',
      }),
  };
}

export function describeStore({ id, storage, node }: Pick<StoreRecord, 'id' | 'storage' | 'node'>): string {
  const place = [storage, node === undefined ? undefined : `on node ${node}`].filter(Boolean).join(' ');
  return place ? `store ${id} (${place})` : `store ${id}`;
}

/** Replaces the record in `configMap`, or fails with 409 if that has changed since it was read. */
export async function swapRecord(
  client: ClusterClient,
  { name, configMap }: { name: NamespacedName; configMap: unknown },
  record: Partial<StoreRecord>,
): Promise<void> {
  if (!isRecord(configMap)) throw new Error('the record is not a ConfigMap');
  const others = Object.entries(isRecord(configMap.data) ? configMap.data : {}).filter(([key]) => !KEYS.includes(key));
  const own = Object.entries<string | number | boolean | undefined>(record);
  const data = Object.fromEntries([...others, ...own.map(([key, value]) => [key, value?.toString()] as const)]);
  const body = { ...configMap, apiVersion: 'v1', kind: 'ConfigMap', data };
  await client.send({ method: 'PUT', path: recordPath(name), body, timeoutMs: RECORD_TIMEOUT_MS });
}
