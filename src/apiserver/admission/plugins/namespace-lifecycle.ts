import type { AdmissionRequest } from '../../registry/admission.js';
import type { StandardPlugin } from '../standard-plugin.js';

/** Keeps new objects out of namespaces that do not exist or are being emptied. It is a mutating step, so that it comes first. */
export const namespaceLifecycle: StandardPlugin = {
  name: 'NamespaceLifecycle',

  start: ({ namespaces }) => ({
    async mutate(request) {
      const { namespace, operation, signal } = request;
      if (namespace === '' || operation !== 'CREATE') return undefined;
      const { isTerminating } = await namespaces.get(namespace, signal);
      if (isTerminating) throw terminating(namespace, request.refuse);
      return undefined;
    },
    // What the informer has not seen is looked up in the cluster.
    hasSynced: () => true,
    close: () => undefined,
  }),
};

export const terminating = (namespace: string, refuse: AdmissionRequest['refuse']): Error =>
  refuse(`unable to create new content in namespace ${namespace} because it is being terminated`, [
    {
      reason: 'NamespaceTerminating',
      message: `namespace ${namespace} is being terminated`,
      field: 'metadata.namespace',
    },
  ]);
