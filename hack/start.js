import { inCheckout } from './checkout.js';
import { runScript } from './script.js';

const NAME = 'pizza-apiserver';
const PROGRAM = [process.execPath, inCheckout('dist/main.js')];

await runScript(async () => {
  const { runLocalCluster } = await import('../dist/testing/local-cluster.js');
  const { scheme } = await import('../dist/restaurant/apis/generated/index.js');
  await runLocalCluster({
    name: NAME,
    scheme,
    command: PROGRAM,
    examples: inCheckout('artifacts/example'),
    show: 'pizzas',
    alongside: startController,
    hint: 'To see an order baked:\n\n  kubectl apply -f artifacts/example/orders && kubectl get orders -w',
  });
});

/** It has the permissions that the manifests give it, and no others. */
async function startController(plane) {
  // Server-side, since kubectl then has no schemas to load, which takes it seconds.
  const rbac = inCheckout('artifacts/deployment/controller-rbac.yaml');
  await plane.kubectlOk(['apply', '--server-side', '--force-conflicts', '--validate=false', '-f', rbac]);
  const user = await plane.users.serviceAccount(NAME, 'controller');
  await plane.startController({ name: `${NAME}-controller`, command: [...PROGRAM, 'controller'], user });
}
