import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { inCheckout } from './checkout.js';
import { compile } from './compile.js';
import { progress, runScript } from './script.js';

const NAME = 'pizza-apiserver';
const PROGRAM = [process.execPath, inCheckout('dist/main.js')];
/** A checkout writes its files within this time, in any order. */
const CHECKOUT_MS = 5000;

await runScript(async () => {
  await generateIfEdited(inCheckout('src/restaurant/apis'));
  const { runLocalCluster } = await import('../dist/testing/local-cluster.js');
  await runLocalCluster({
    name: NAME,
    command: PROGRAM,
    examples: inCheckout('artifacts/example'),
    show: 'pizzas',
    alongside: startController,
    hint: 'To see an order baked:\n\n  kubectl apply -f artifacts/example/orders && kubectl get orders -w',
  });
});

/** Or the old types would be served. Only after an edit, since generating takes seconds. */
async function generateIfEdited(apis) {
  const index = `${apis}/generated/index.ts`;
  const written = readdirSync(apis, { recursive: true }).filter((path) => /^(?!generated).*\.ts$/.test(path));
  if (written.every((path) => statSync(`${apis}/${path}`).mtimeMs < statSync(index).mtimeMs + CHECKOUT_MS)) return;
  progress('Generating');
  execFileSync(inCheckout('hack/update-codegen'), { stdio: 'inherit' });
  utimesSync(index, new Date(), new Date());
  await compile(progress);
}

/** It has the permissions that the manifests give it, and no others. */
async function startController(plane) {
  // Server-side, since kubectl then has no schemas to load, which takes it seconds.
  const rbac = inCheckout('artifacts/deployment/controller-rbac.yaml');
  await plane.kubectlOk(['apply', '--server-side', '--force-conflicts', '--validate=false', '-f', rbac]);
  const user = await plane.users.serviceAccount(NAME, 'controller');
  await plane.startController({ name: `${NAME}-controller`, command: [...PROGRAM, 'controller'], user });
}
