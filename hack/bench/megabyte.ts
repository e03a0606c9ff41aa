import { setTimeout as sleep } from 'node:timers/promises';
import { kinds } from '../../src/examples/reports/apis/generated/index.js';
import { regroup } from '../../src/machinery/scheme/kind.js';
import { inCheckout } from '../checkout.js';
import { billOfMaterials, COMPONENT_MARK } from './bill-of-materials.js';
import type { Bar } from './chart.js';
import type { Request } from './h2-client.js';
import { headlineTable } from './headline.js';
import { alternate, counterOf, measure, roundsOr } from './measure.js';
import { installPlainCrd } from './plain-crd.js';
import { SETTLE_MS, type Target, type Testbed } from './testbed.js';

const BYTES = 1e6;
/** Four keep the cores busy. With more, a round would run far over its time. */
const BUSY = { inFlight: 4, seconds: 2 };

/** Gets and creates of a report of 1 MB, which etcd still takes. */
export async function megabyte(testbed: Testbed): Promise<Bar[]> {
  const { plane } = testbed;
  const namespace = await testbed.namespace();
  const document = billOfMaterials(BYTES);

  async function prepare(target: Target) {
    const apiVersion = `${target.group}/v1`;
    const path = `/apis/${apiVersion}/namespaces/${namespace}/reports`;
    const report = (metadata: object) =>
      Buffer.from(JSON.stringify({ apiVersion, kind: 'Report', metadata, spec: { image: 'example', document } }));
    async function expectWhole(request: Request): Promise<void> {
      const components = counterOf(COMPONENT_MARK);
      let start: string | undefined;
      await target.client.stream(request, (chunk) => {
        components.add(chunk);
        start ??= chunk.toString('latin1', 0, 400);
      });
      if (components.count !== document.components.length) throw new Error(`${request.path} answered: ${start}`);
    }
    await expectWhole({ method: 'POST', path, body: report({ name: 'read' }) });
    const body = report({ generateName: 'r-' });
    return {
      ...target,
      get: () => expectWhole({ path: `${path}/read` }),
      create: () => expectWhole({ method: 'POST', path, body }),
    };
  }

  const crds = inCheckout('src/examples/reports/apis/generated/crds.yaml');
  const targets = [await prepare({ ...testbed.crd, group: await installPlainCrd(plane.client, kinds.Report, crds) })];
  const handles = [];
  for (const node of testbed.nodes) {
    const group = `node${node.major}.${kinds.Report.group}`;
    const handle = await plane.startServer({
      name: `reports${node.major}`,
      scheme: { kinds: [regroup(kinds.Report, group)] },
      command: [...node.command, inCheckout('hack/bench/reports-server.js')],
      env: { BENCH_GROUP: group },
    });
    handles.push(handle);
    targets.push(await prepare({ ...testbed.crd, name: node.name, group, pids: () => [handle.process.pid] }));
  }
  await sleep(SETTLE_MS);

  const compare = headlineTable(testbed, 'Objects of 1 MB, 4 in flight');
  const bars: Bar[] = [];
  for (const verb of ['get', 'create'] as const) {
    const results = await alternate(targets, (target) => measure(target, BUSY, target[verb]), { rounds: roundsOr(5) });
    bars.push(...compare(`${verb} of 1 MB`, results, 2));
  }
  for (const handle of handles) await handle.remove();
  return bars;
}
