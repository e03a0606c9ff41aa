import { stringAt } from '../../../client/fields.js';
import { serviceBehind } from '../../cluster/api-services.js';
import type { ClusterResource } from '../../cluster/follow.js';

/** An object of the cluster from which kube-apiserver learns which CAs to trust when it calls this server. */
export interface CaHolder {
  readonly kind: string;
  readonly resource: ClusterResource;
  readonly name: string;
  /** Each place in it that names a Service, as NAMESPACE/NAME. */
  clientsIn(object: unknown): { readonly service: string; readonly caBundle: string }[];
  /** The merge patch that gives each of them the bundle. */
  patchFor(object: unknown, caBundle: string): object;
}

export const apiServiceHolder = (name: string): CaHolder => ({
  kind: 'APIService',
  resource: { group: 'apiregistration.k8s.io', version: 'v1', plural: 'apiservices' },
  name,
  clientsIn: (object) => [{ service: serviceBehind(object) ?? '', caBundle: stringAt(object, 'spec', 'caBundle') }],
  // Kubernetes refuses a caBundle beside insecureSkipTLSVerify.
  patchFor: (_object, caBundle) => ({ spec: { caBundle, insecureSkipTLSVerify: null } }),
});
