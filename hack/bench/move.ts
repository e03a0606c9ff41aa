import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectToCluster } from '../../src/apiserver/cluster/connect.js';
import { CRDS_PATH } from '../../src/apiserver/cluster/installed-crds.js';
import { valueAt } from '../../src/machinery/json.js';
import { eventually } from '../../src/testing/index.js';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { forEachUpTo } from './measure.js';
import { cpuMs, peakMib } from './processes.js';
import { atMost, figure, table } from './report.js';
import type { Testbed } from './testbed.js';

const COUNT = Number(process.env.BENCH_MOVED ?? 100_000);
const NAMESPACES = 10;
/** One object in this many has a finalizer, which takes a second write to empty etcd of. */
const FINALIZED_EVERY = 10;
const WRITE_INTERVAL_MS = 50;
const GROUP = 'moving.example.com';

const TEXT = { type: 'string' };
const RESULT = { type: 'object', properties: { rule: TEXT, outcome: TEXT, message: TEXT } };
const SPEC = { type: 'object', properties: { count: { type: 'integer' }, results: { type: 'array', items: RESULT } } };
const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `findings.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: { kind: 'Finding', plural: 'findings' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: SPEC } } },
      },
    ],
  },
};

/** About 1 KB, with its managedFields. */
const findingAt = (index: number) => ({
  apiVersion: `${GROUP}/v1`,
  kind: 'Finding',
  metadata: {
    name: `finding-${index}`,
    labels: { scanner: 'example', shard: String(index % 100) },
    finalizers: index % FINALIZED_EVERY === 0 ? ['example.com/report'] : undefined,
  },
  spec: {
    count: 0,
    results: [1, 2, 3, 4].map((rule) => ({ rule: `rule-${rule}`, outcome: 'pass', message: `${index} `.repeat(10) })),
  },
});

/** `crd move-in`, from its start to its end, while one client goes on writing. */
export async function move(testbed: Testbed): Promise<void> {
  const { plane, dir } = testbed;
  const [crdFile, caFile] = [join(dir, 'findings.json'), join(dir, 'ca.crt')];
  await writeFile(crdFile, JSON.stringify(CRD));
  await writeFile(caFile, plane.authorities.serving.cert);
  await plane.client.requestOk(CRDS_PATH, { body: CRD });
  const command = [...testbed.node, inCheckout('dist/main.js')];
  const env = { PIZZA_APISERVER_CRD: crdFile };
  const server = await plane.startServer({ name: 'moving', scheme: { kinds: [] }, command, env });
  const client = await connectToCluster(plane.admin.kubeconfig);
  testbed.teardown.add(() => client.close());
  const send = (method: 'GET' | 'POST' | 'PATCH', path: string, body?: object) =>
    client.send({ method, path, body, timeoutMs: 180_000, maxRetries: Infinity });

  const namespaces = await Promise.all(Array.from({ length: NAMESPACES }, () => testbed.namespace()));
  const pathAt = (index: number) => `/apis/${GROUP}/v1/namespaces/${namespaces[index % NAMESPACES]}/findings`;
  await eventually(() => send('GET', pathAt(0)));
  progress(`Creating ${figure(COUNT)} objects in etcd`);
  await forEachUpTo(COUNT, (index) => send('POST', pathAt(index), findingAt(index)));

  const writer = { isMoving: true, writes: 0, longestMs: 0 };
  async function keepWriting(): Promise<void> {
    for (; writer.isMoving; await sleep(WRITE_INTERVAL_MS)) {
      const startMs = performance.now();
      await send('PATCH', `${pathAt(1)}/finding-1`, { spec: { count: ++writer.writes } });
      writer.longestMs = Math.max(writer.longestMs, performance.now() - startMs);
    }
  }
  const flags = [
    `--service=moving/api:${server.port}`,
    `--ca-file=${caFile}`,
    `--kubeconfig=${plane.admin.kubeconfig}`,
  ];
  let output = '';
  const [startMs, cpuBefore] = [performance.now(), cpuMs([server.process.pid])];
  const mib = await peakMib(server.process.pid, () => {
    const moving = runOrThrow([...command, 'crd', 'move-in', GROUP, '--yes', ...flags], {})
      .then((printed) => (output = printed))
      .finally(() => (writer.isMoving = false));
    return Promise.all([moving, keepWriting()]);
  });
  const [totalMs, cpuAfter] = [performance.now() - startMs, cpuMs([server.process.pid])];
  if (!output.includes(`the server has ${COUNT} objects`)) throw new Error(`objects were lost:\n${output}`);
  const written = valueAt(await send('GET', `${pathAt(1)}/finding-1`), ['metadata', 'generation']);
  if (written !== writer.writes + 1) throw new Error('a write was lost');

  const secondsOf = (step: string) => figure(Number(new RegExp(`${step}.*?took ([\\d.]+) s`, 's').exec(output)?.[1]));
  const row = table(`Moving ${figure(COUNT)} objects of 1 KB in, in seconds`, [
    'In all',
    'Copy',
    'Pause',
    'Longest write',
    'Comparison',
    'Emptying etcd',
    'CPU of the server',
    'CPU of etcd and kube-apiserver',
    'Peak MiB',
  ]);
  const serverCpuMs = cpuAfter.server - cpuBefore.server;
  row(
    atMost(totalMs / 1000, 300),
    secondsOf('Copying'),
    secondsOf('Switching'),
    atMost(writer.longestMs / 1000, 10),
    secondsOf('Comparing'),
    secondsOf('Emptying'),
    figure(serverCpuMs / 1000),
    figure((cpuAfter.all - cpuBefore.all - serverCpuMs) / 1000),
    figure(mib),
  );
}
