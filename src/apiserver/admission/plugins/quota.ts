import { listAt, stringAt } from '../../../client/fields.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { groupsOf } from '../../../machinery/scheme/aliases.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';

export const QUOTAS = { group: '', version: 'v1', plural: 'resourcequotas' };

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

export function quotaParser(kinds: readonly Kind[]): (object: unknown) => Quota {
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

/** For an informer's index, which leaves out the quotas that are about other things. */
export const namespaceIfCounting = ({ namespace, counts }: Quota): string[] => (counts.length > 0 ? [namespace] : []);
