import { serviceUnavailable } from '../../../machinery/errors/status.js';
import type { Filter } from '../../endpoints/exchange.js';
import type { NamespaceGuard } from '../../registry/namespaces/namespace-guard.js';

/** Holds a request back until what a deleted namespace of the same name left behind has been set aside. */
export const guardNamespace =
  (guard: NamespaceGuard): Filter =>
  ({ info, signal }) => {
    if (info.kind !== 'resource') return undefined;
    if (info.namespace !== '') return guard.enter(info.namespace, signal);
    if (!guard.hasSwept)
      throw serviceUnavailable("the store has not been checked against the cluster's namespaces yet");
    return undefined;
  };
