import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { inCheckout } from './checkout.js';
import { progress, runScript } from './script.js';

const NAME = 'pizza-apiserver';
const PROGRAM = [process.execPath, inCheckout('dist/main.js')];
const { XDG_STATE_HOME = '', PATH = '' } = process.env;
const dir = join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local/state'), NAME);

await runScript(async () => {
  if (process.platform === 'win32') throw new Error('the local control plane needs Linux or macOS; use WSL');
  const { startControlPlane } = await import('../dist/testing/control-plane/control-plane.js');
  const { scheme } = await import('../dist/restaurant/apis/generated/index.js');

  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const plane = await startControlPlane({ dir, progress, onCrash: end });
  try {
    progress(`Starting ${NAME} and its controller`);
    await plane.startServer({ name: NAME, scheme, command: PROGRAM });
    await Promise.all([startController(plane), applyExamplesOnce(plane)]);
    await show(plane, ['get', 'pizzas']);

    // Until here a signal ends this process at once, and its children with it. `on`, as npm repeats the terminal's.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => end());
    console.log(`\nTo use kubectl in another terminal:\n\n  ${exportLine(plane)}\n`);
    console.log('To see an order baked:\n\n  kubectl apply -f artifacts/example/orders && kubectl get orders -w\n');
    console.log(`Data and logs are in ${dir}. Press Ctrl-C to stop.`);
    const crash = await ended;
    if (crash) throw crash;
    progress('\nStopping');
  } finally {
    await plane.stop();
  }
});

/** It has the permissions that the manifests give it, and no others. */
async function startController(plane) {
  // Server-side, since kubectl then has no schemas to load, which takes it seconds.
  const rbac = inCheckout('artifacts/deployment/controller-rbac.yaml');
  await kubectl(plane, ['apply', '--server-side', '--force-conflicts', '--validate=false', '-f', rbac]);
  const user = await plane.users.serviceAccount(NAME, 'controller');
  await plane.startController({ name: `${NAME}-controller`, command: [...PROGRAM, 'controller'], user });
}

/** A second time would undo what the user has done to them since. */
async function applyExamplesOnce(plane) {
  const marker = join(dir, 'examples-applied');
  if (existsSync(marker)) return;
  await show(plane, ['apply', '-f', inCheckout('artifacts/example')]);
  writeFileSync(marker, '');
}

async function show(plane, args) {
  console.log(`\n$ kubectl ${args.join(' ')}\n${await kubectl(plane, args)}`);
}

async function kubectl(plane, args) {
  const { code, stdout, stderr } = await plane.kubectl(args);
  if (code !== 0) throw new Error(`kubectl ${args.join(' ')} ended with ${code}:\n${stderr}`);
  return (stderr + stdout).trimEnd();
}

/** It adds the kubectl in use to PATH, unless that is the one that the user's shell finds anyway. */
function exportLine({ admin, kubectlPath }) {
  const binDir = dirname(kubectlPath);
  const usersOwn = PATH.split(delimiter).find((entry) => existsSync(join(entry, 'kubectl')));
  return `export KUBECONFIG=${quote(admin.kubeconfig)}${usersOwn === binDir ? '' : ` PATH=${quote(binDir)}:"$PATH"`}`;
}

function quote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
