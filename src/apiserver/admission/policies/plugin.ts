import type { StandardPlugin } from '../standard-plugin.js';
import { ActivePolicies } from './active-policies.js';
import { enforce } from './enforce.js';
import { warnOfMutatingPolicies } from './mutating-policies.js';

/** Holds this server's writes to the cluster's ValidatingAdmissionPolicies. */
export const validatingAdmissionPolicy: StandardPlugin = {
  name: 'ValidatingAdmissionPolicy',
  start(context) {
    const policies = new ActivePolicies(context);
    const closing = new AbortController();
    void warnOfMutatingPolicies(context, closing.signal);
    return {
      hasSynced: () => policies.hasSynced,
      validate(request) {
        const active = policies.list();
        return active.length === 0 ? undefined : enforce(active, request, context);
      },
      close() {
        closing.abort();
        policies.close();
      },
    };
  },
};
