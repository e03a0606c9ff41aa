import { stringAt } from '../../../client/fields.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import { valueAt } from '../../../machinery/json.js';
import { follow } from '../../cluster/follow.js';
import type { PluginContext, StandardPlugin } from '../standard-plugin.js';
import { discover } from './discover.js';
import { dispatch } from './dispatch.js';
import { mayMatch, parseMatch } from './match.js';
import { PolicySource } from './policy-source.js';

/** Holds this server's writes to the cluster's ValidatingAdmissionPolicies. */
export const validatingAdmissionPolicy: StandardPlugin = {
  name: 'ValidatingAdmissionPolicy',
  start(context) {
    const policies = new PolicySource(context);
    const closing = new AbortController();
    void warnOfMutatingPolicies(context, closing.signal);
    return {
      hasSynced: () => policies.hasSynced,
      validate(request) {
        const active = policies.list();
        return active.length === 0 ? undefined : dispatch(active, request, context);
      },
      close() {
        closing.abort();
        policies.close();
      },
    };
  },
};

const MUTATING_POLICIES = {
  kind: 'MutatingAdmissionPolicy',
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `admissionregistration.k8s.io/${version}`),
  // Most clusters have the API off, and turning it on takes a restart of kube-apiserver.
  backoff: { firstDelayMs: 60_000, factor: 2, maxDelayMs: 600_000 },
};

/** This server does not apply MutatingAdmissionPolicies. It logs each that an admin might expect it to, until the signal. */
async function warnOfMutatingPolicies(
  { cluster, kinds }: Pick<PluginContext, 'cluster' | 'kinds'>,
  signal: AbortSignal,
): Promise<void> {
  const resource = await discover(cluster, { ...MUTATING_POLICIES, signal });
  if (!resource || signal.aborted) return;
  const informer = follow(cluster, resource, {
    parse(object) {
      const match = parseMatch(valueAt(object, ['spec', 'matchConstraints']));
      const resources = kinds.filter((kind) => mayMatch(match, kind)).map(qualifiedName);
      return { policy: stringAt(object, 'metadata', 'name'), resources };
    },
    onChange({ after }) {
      if (!after?.resources.length) return;
      cluster.log.warn(after, 'a MutatingAdmissionPolicy matches resources of this server, which does not apply it');
    },
  });
  signal.addEventListener('abort', () => {
    informer.close();
  });
}
