import { controllerRbac } from '../../../src/apiserver/index.js';
import { ClusterClient, EventRecorder, readKubeconfig } from '../../../src/client/index.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { startControllers } from '../../../src/testing/in-process-cluster/in-process-cluster.js';
import { freshNamespace, plane } from './cluster.js';

export const connectAs = async ({ kubeconfig }) => ClusterClient.open(await readKubeconfig(kubeconfig));

/** A service account that may do what the controllers' definitions ask for, and no more. */
export async function accountFor(controllers) {
  const namespace = await freshNamespace('controller');
  for (const manifest of controllerRbac({ name: namespace, controllers }, { namespace }))
    await apply(plane.client, manifest);
  return plane.users.serviceAccount(namespace, 'controller');
}

/** Runs the controllers in this process. Gives the function that stops them. */
export async function runHere(controllers, user) {
  const cluster = await connectAs(user);
  const events = new EventRecorder({ client: cluster, component: 'test', log });
  const stop = startControllers(controllers, { cluster, events, log, flag: () => undefined });
  return async () => {
    await stop();
    await events.close();
    cluster.close();
  };
}
