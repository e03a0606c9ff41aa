import type { StandardPlugin } from '../standard-plugin.js';
import { mutateByPolicies } from './mutating/dispatch.js';
import { followServedVersion } from './mutating/served-version.js';
import { MUTATING, type MutatingSpec } from './mutating/spec.js';
import { PolicySource } from './policy-source.js';
import { validateByPolicies } from './validating/dispatch.js';
import { VALIDATING } from './validating/spec.js';

/** Holds this server's writes to the cluster's ValidatingAdmissionPolicies. */
export const validatingAdmissionPolicy: StandardPlugin = {
  name: VALIDATING.kind,
  start(context) {
    const source = new PolicySource(context, VALIDATING, 'v1');
    return {
      hasSynced: () => source.hasSynced,
      validate: (request) => (source.list().length > 0 ? validateByPolicies(source, request, context) : undefined),
      close: () => source.close(),
    };
  },
};

/** Applies the cluster's MutatingAdmissionPolicies to this server's writes, in whichever version the cluster has them. */
export const mutatingAdmissionPolicy: StandardPlugin = {
  name: MUTATING.kind,
  start(context) {
    /** Undefined until the cluster has said whether it serves them. */
    let source: PolicySource<MutatingSpec> | undefined;
    const closing = new AbortController();
    void followServedVersion(context.cluster, {
      signal: closing.signal,
      onVersion(version) {
        source?.close();
        source = new PolicySource(context, MUTATING, version);
      },
    });
    return {
      hasSynced: () => source?.hasSynced ?? false,
      mutate(request) {
        // As in Kubernetes, `operations: ['*']` leaves deletes out, so a condition or a param cannot hold one up.
        if (!source?.list().length || request.operation === 'DELETE') return undefined;
        return mutateByPolicies(source, request, context);
      },
      close() {
        closing.abort();
        source?.close();
      },
    };
  },
};
