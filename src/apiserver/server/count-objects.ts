import { serviceUnavailable } from '../../machinery/errors/status.js';
import { originalOf, type Kind } from '../../machinery/scheme/kind.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Moves } from '../move/moves.js';
import { prefixOf } from '../registry/stored/keys.js';
import { partsOf, type ListQuery, type ServedResource } from '../registry/verbs.js';
import type { Store } from '../storage/store.js';

/** Whom an external source sees. */
const QUOTA_USER: UserInfo = { username: 'system:apiserver:quota', groups: ['system:authenticated'], extra: {} };
const EVERYTHING: ListQuery = {
  labelSelector: [],
  fieldSelector: [],
  freshness: { kind: 'latest' },
  limit: Infinity,
  continue: undefined,
};

interface Sources {
  readonly resources: readonly ServedResource[];
  readonly store: Store;
  /** Why this server must not serve from its store, if so. */
  readonly storeProblem: () => string | undefined;
  readonly moves?: Pick<Moves, 'isCounted'> | undefined;
}

/** Counts a kind's objects in a namespace, wherever they live. Undefined for a kind that is computed, or in etcd. */
export const objectCounter =
  ({ resources, store, storeProblem, moves }: Sources) =>
  async (kind: Kind, namespace: string, signal: AbortSignal): Promise<number | undefined> => {
    const problem = storeProblem();
    if (problem !== undefined) throw serviceUnavailable(problem);
    const resource = resources.find((served) => originalOf(served.kind) === originalOf(kind));
    if (resource?.home.type === 'store') {
      await store.refresh(signal);
      return moves?.isCounted(kind) === false ? undefined : store.count(prefixOf(kind, namespace));
    }
    const codec = resource?.codecs[0];
    if (resource?.home.type !== 'external' || !codec || !resource.verbs.list) return undefined;
    const ignore = () => undefined;
    const target = { codec, namespace, name: '', subresource: '', query: new URLSearchParams() };
    const call = { ...target, user: QUOTA_USER, signal, warn: ignore, annotate: ignore };
    let count = 0;
    for await (const items of partsOf(await resource.verbs.list(call, EVERYTHING))) count += items.length;
    return count;
  };
