import { listAt, stringAt } from '../../../client/fields.js';
import type { Index, Informer } from '../../../client/informer.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { groupsOf } from '../../../machinery/scheme/aliases.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import { follow, type Cluster } from '../../cluster/follow.js';

const QUOTAS = { group: '', version: 'v1', plural: 'resourcequotas' };

/** What a ResourceQuota says about this server's kinds. */
export interface Quota {
  readonly namespace: string;
  readonly name: string;
  readonly counts: readonly Count[];
}

interface Count {
  /** Such as `count/shelves.example.com`. */
  readonly key: string;
  /** The kind as it is stored, whichever of its groups the key names. */
  readonly kind: Kind;
  /** Both as they were written. `used` is empty if the status has none. */
  readonly limit: string;
  readonly used: string;
}

/** The cluster's quotas, followed until `close()`. */
export class Quotas {
  readonly #informer: Informer<Quota>;
  readonly #byNamespace: Index<Quota>;
  readonly #listeners: ((quota: Quota) => void)[] = [];

  constructor(cluster: Cluster, kinds: readonly Kind[]) {
    this.#informer = follow(cluster, QUOTAS, {
      parse: quotaParser(kinds),
      onChange: ({ before, after }) => {
        if (after && figuresOf(after) !== figuresOf(before)) for (const listener of this.#listeners) listener(after);
      },
    });
    this.#byNamespace = this.#informer.addIndex(({ namespace, counts }) => (counts.length > 0 ? [namespace] : []));
  }

  get hasSynced(): boolean {
    return this.#informer.hasSynced;
  }

  get(namespace: string, name: string): Quota | undefined {
    return this.#informer.get(name, namespace);
  }

  /** Those that count one of this server's kinds. */
  in(namespace: string): Iterable<Quota> {
    return this.#byNamespace.get(namespace);
  }

  /** Tells of each such quota that is known now, and from then on of each whose `status.used` changes. */
  onFigures(listener: (quota: Quota) => void): void {
    this.#listeners.push(listener);
    for (const quota of this.#informer.values()) if (quota.counts.length > 0) listener(quota);
  }

  close(): void {
    this.#informer.close();
  }
}

const figuresOf = (quota: Quota | undefined): string =>
  quota?.counts.map(({ key, used }) => `${key}=${used}`).join() ?? '';

function quotaParser(kinds: readonly Kind[]): (object: unknown) => Quota {
  const byKey = new Map<string, Kind>();
  for (const kind of kinds.filter(({ namespaced }) => namespaced)) {
    for (const group of groupsOf(kind, kinds)) {
      byKey.set(`count/${qualifiedName({ group, plural: kind.plural })}`, originalOf(kind));
    }
  }
  return (object) => {
    const hard = valueAt(object, ['spec', 'hard']);
    // Scopes select among pods and volume claims, so a quota that has any counts nothing else.
    const isScoped =
      listAt(object, 'spec', 'scopes').length + listAt(object, 'spec', 'scopeSelector', 'matchExpressions').length > 0;
    return {
      namespace: stringAt(object, 'metadata', 'namespace'),
      name: stringAt(object, 'metadata', 'name'),
      counts: Object.keys(isRecord(hard) && !isScoped ? hard : {}).flatMap((key) => {
        const kind = byKey.get(key);
        return kind ? [{ key, kind, limit: stringAt(hard, key), used: stringAt(object, 'status', 'used', key) }] : [];
      }),
    };
  };
}
