import type { InformerOptions } from '../../client/informer.js';
import { follow, type ClusterResource } from '../cluster/follow.js';
import type { PluginContext } from './standard-plugin.js';

/** All the objects of one resource of admissionregistration.k8s.io, each as `parse` made it. */
export interface RuleSource<T> {
  readonly hasSynced: boolean;
  values(): T[];
  close(): void;
}

export type RuleHandlers<T> = Pick<InformerOptions<T>, 'parse' | 'onChange' | 'onSync'>;

/** Follows webhook configurations, policies or bindings. */
export function followRules<T>(
  { cluster }: Pick<PluginContext, 'cluster'>,
  resource: ClusterResource,
  handlers: RuleHandlers<T>,
): RuleSource<T> {
  return follow(cluster, resource, handlers);
}
