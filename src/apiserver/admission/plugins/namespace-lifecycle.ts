import type { Namespaces } from '../../cluster/namespaces.js';
import { refuse, type AdmissionPlugin } from '../plugin.js';

/** Keeps objects out of namespaces that do not exist or are being emptied. It is a mutating step, so that it comes first. */
export const namespaceLifecycle = (namespaces: Pick<Namespaces, 'get'>): AdmissionPlugin => ({
  name: 'NamespaceLifecycle',

  async mutate(request) {
    const { namespace, operation, signal } = request;
    if (namespace === '' || operation === 'DELETE') return undefined;
    const { isTerminating } = await namespaces.get(namespace, signal);
    if (!isTerminating || operation !== 'CREATE') return undefined;
    throw refuse(request, `unable to create new content in namespace ${namespace} because it is being terminated`, [
      {
        reason: 'NamespaceTerminating',
        message: `namespace ${namespace} is being terminated`,
        field: 'metadata.namespace',
      },
    ]);
  },
});
