import type { ClusterClient } from '../../client/cluster-client.js';
import { listAt, stringAt } from '../../client/fields.js';
import { valueAt } from '../../machinery/json.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import { apiServicesListedOn, groupIn } from './api-services.js';

/** The `app.kubernetes.io/name` of all that the chart installs for a server of CRDs. */
export const CRD_SERVER_NAME = 'crd-apiserver';

/** One call to the cluster in search of an installed server. */
const CALL_TIMEOUT_MS = 15_000;

/** A server of CRDs that the chart has installed, as its Service describes it. */
export interface CrdServer {
  /** The name of Helm's release. */
  readonly release: string;
  readonly service: NamespacedName & { readonly port: number };
  readonly groups: readonly string[];
  /** In the Service's namespace, as is the Secret. */
  readonly serviceAccount: string;
  /** Its key `ca.crt` holds the CAs of the serving certificate. */
  readonly caSecret: string;
}

export async function findCrdServers(client: Pick<ClusterClient, 'send'>): Promise<CrdServer[]> {
  const query = { labelSelector: `app.kubernetes.io/name=${CRD_SERVER_NAME}` };
  const services = await client.send({ method: 'GET', path: '/api/v1/services', query, timeoutMs: CALL_TIMEOUT_MS });
  return listAt(services, 'items').map((service) => {
    const metadata = (...path: string[]) => stringAt(service, 'metadata', ...path);
    const annotation = (name: string) => metadata('annotations', `${CRD_SERVER_NAME}/${name}`);
    const port = Number(valueAt(listAt(service, 'spec', 'ports')[0], ['port']));
    return {
      release: metadata('labels', 'app.kubernetes.io/instance'),
      service: { namespace: metadata('namespace'), name: metadata('name'), port },
      groups: [...new Set(apiServicesListedOn(service)?.map(groupIn))],
      serviceAccount: annotation('service-account'),
      caSecret: annotation('ca-secret'),
    };
  });
}
