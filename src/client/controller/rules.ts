import { groupOf } from '../../machinery/scheme/object-type.js';
import type { ResourceType } from '../typed/endpoint.js';

/** A rule of a Role or a ClusterRole. */
export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

export const READ_VERBS = ['get', 'list', 'watch'];

export const ruleFor = (type: ResourceType, verbs: readonly string[], subresource?: string): PolicyRule => ({
  apiGroups: [groupOf(type)],
  resources: [subresource === undefined ? type.plural : `${type.plural}/${subresource}`],
  verbs,
});

/** The same permissions, with one rule for each resource, in an order that does not depend on the one given. */
export function mergeRules(rules: readonly PolicyRule[]): PolicyRule[] {
  const merged = new Map<string, PolicyRule>();
  for (const { apiGroups, resources, resourceNames, verbs: added } of rules) {
    for (const group of apiGroups) {
      for (const resource of resources) {
        const key = [group, resource, ...(resourceNames ?? [])].join(' ');
        const verbs = [...new Set([...(merged.get(key)?.verbs ?? []), ...added])].sort();
        merged.set(key, { apiGroups: [group], resources: [resource], ...(resourceNames && { resourceNames }), verbs });
      }
    }
  }
  return [...merged].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, rule]) => rule);
}
