import { cp, mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { LOOPBACK, reservePort } from '../../src/testing/control-plane/ports.js';
import { flags } from '../../src/testing/control-plane/supervisor.js';
import { eventually } from '../../src/testing/index.js';
import { Child, lastLines } from '../../src/testing/programs/child.js';
import { inCheckout } from '../checkout.js';
import { inRounds, percentile, roundsOr } from './measure.js';
import type { NodeRelease } from './nodes.js';
import { GROUP } from './pizzas.js';
import { residentMb } from './processes.js';
import { atMost, figure, table } from './report.js';
import type { Testbed } from './testbed.js';

const TARGET = { mb: 100, seconds: 1 };
const QUIET_MS = 10_000;
const POLL_MS = 10;
const START_TIMEOUT_MS = 60_000;
/** The Dockerfile deletes these, and the program loads one of them if it is there. */
const NOT_IN_IMAGE = ['codegen', 'examples', 'scaffold', 'testing'];
/** What the aggregator reads of every server, even one that nobody uses. */
const DISCOVERY = ['/apis', `/apis/${GROUP}/v1alpha1`, `/apis/${GROUP}/v1beta1`, '/openapi/v2', '/openapi/v3'];

/** Puts the folder `$0` where a pod has its secrets, for this process alone. The program starts when the input ends. */
const AS_IN_A_POD = [
  ...['unshare', '--user', '--map-root-user', '--mount', 'sh', '-ec'],
  'mount --rbind "$0" /var/run; echo mounted; read -r _ || true; exec "$@"',
];

/** The time to ready and the memory at rest, of the image's files with a ServiceAccount's, on an empty store. */
export async function idle(testbed: Testbed): Promise<void> {
  const pod = await layOutPod(testbed);
  const starts = await inRounds(testbed.nodes, (node) => start(testbed, pod, node), { rounds: roundsOr(5) });
  const row = table('Idle, as in a pod', ['', 'Ready, s', 'Rounds', 'Resident MB', 'Rounds']);
  const cells = (values: readonly number[], target: number) => [
    atMost(percentile(values, 0.5), target),
    `${figure(Math.min(...values))} to ${figure(Math.max(...values))}`,
  ];
  for (const [node, rounds] of starts) {
    const seconds = rounds.map((round) => round.seconds);
    const mb = await Promise.all(rounds.map((round) => round.restingMb));
    row(node.name, ...cells(seconds, TARGET.seconds), ...cells(mb, TARGET.mb));
  }
}

async function layOutPod({ dir, plane, server, ca }: Testbed): Promise<string> {
  const pod = await mkdtemp(join(dir, 'pod-'));
  const leftOut = NOT_IN_IMAGE.map((name) => inCheckout('dist', name));
  await cp(inCheckout('dist'), join(pod, 'dist'), { recursive: true, filter: (path) => !leftOut.includes(path) });
  await cp(inCheckout('package.json'), join(pod, 'package.json'));
  await symlink(inCheckout('node_modules'), join(pod, 'node_modules'));

  const account = 'run/secrets/kubernetes.io/serviceaccount';
  await mkdir(join(pod, account), { recursive: true });
  const { cert, key } = await plane.authorities.serving.issue({ commonName: 'pod', hosts: [LOOPBACK] });
  const files = {
    'tls.crt': cert,
    'tls.key': key,
    [`${account}/ca.crt`]: ca,
    [`${account}/token`]: server.handle.account.token ?? '',
    [`${account}/namespace`]: 'pizza-apiserver',
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(pod, name), text);
  return pod;
}

/** Resolves when it is ready. It then rests while later rounds run, and is stopped once its memory has been read. */
async function start(testbed: Testbed, pod: string, node: NodeRelease) {
  const port = await reservePort();
  testbed.teardown.add(() => port.release());
  const args = flags({
    'bind-address': LOOPBACK,
    'secure-port': port.number,
    'tls-cert-file': join(pod, 'tls.crt'),
    'tls-private-key-file': join(pod, 'tls.key'),
    storage: `level:${join(pod, `store-${port.number}`)}`,
  });
  const env = {
    PATH: process.env.PATH,
    NODE_ENV: 'production',
    KUBERNETES_SERVICE_HOST: LOOPBACK,
    KUBERNETES_SERVICE_PORT: String(testbed.port),
  };
  const command = [...AS_IN_A_POD, join(pod, 'run'), ...node.command, join(pod, 'dist/main.js'), 'serve', ...args];
  const child = new Child(command, { env, holdsInput: true });
  testbed.teardown.add(() => child.stop('SIGKILL'));
  const gone = new AbortController();
  void child.ended.then(({ stderr }) => gone.abort(new Error(`the pod ended:\n${lastLines(stderr, 8)}`)));
  const signal = AbortSignal.any([gone.signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
  await eventually(() => child.stdout || Promise.reject(new Error('nothing was mounted')), { signal });

  const client = new HttpsClient({ port: port.number, ca: testbed.ca, admin: testbed.plane.admin });
  const startMs = performance.now();
  child.endInput();
  while ((await client.request('/readyz', { as: {}, signal }).catch(() => undefined))?.status !== 200) {
    signal.throwIfAborted();
    await sleep(POLL_MS);
  }
  const seconds = (performance.now() - startMs) / 1000;

  for (const path of DISCOVERY) await client.requestOk(path);
  const restingMb = sleep(QUIET_MS)
    .then(() => residentMb(child.pid))
    .finally(() => child.stop());
  // Nobody waits for that of a warm-up.
  restingMb.catch(() => undefined);
  return { seconds, restingMb };
}
