import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCrds } from '../../src/apiserver/index.js';
import { apply } from '../../src/testing/control-plane/apply.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { alternate, BUSY, measure, WARM } from './measure.js';
import { comparisons } from './report.js';
import { SETTLE_MS, type Testbed } from './testbed.js';

const TWIN_GROUP = 'twin.gateway.example.com';

/** Two rules with matches, a filter and weighted backends, as a team would write them. */
const SPEC = {
  parentRefs: [{ name: 'public', sectionName: 'https' }],
  hostnames: ['shop.example.com'],
  rules: [
    {
      matches: [{ path: { type: 'PathPrefix', value: '/api' }, headers: [{ name: 'x-canary', value: 'true' }] }],
      filters: [{ type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'x-tier', value: 'api' }] } }],
      backendRefs: [
        { name: 'api', port: 8080, weight: 90 },
        { name: 'api-next', port: 8080, weight: 10 },
      ],
    },
    { backendRefs: [{ name: 'web', port: 80 }] },
  ],
};

/** Creates Gateway API's HTTPRoutes, with all their rules. BENCH_CRDS is a file or a folder that has their CRD. */
export async function crdCreates(testbed: Testbed): Promise<void> {
  const source = process.env.BENCH_CRDS;
  if (!source) return progress("\nSkipped crd-creates: set BENCH_CRDS to a file that has Gateway API's HTTPRoute CRD");
  const kind = (await loadCrds(source)).kind('HTTPRoute');
  const { crd } = kind;
  if (crd === undefined) throw new Error('HTTPRoute has no CRD');

  const { plane, dir } = testbed;
  const file = join(dir, 'httproutes.json');
  await writeFile(file, JSON.stringify(crd));
  const { process: daemon } = await plane.startServer({
    name: 'routes',
    scheme: { kinds: [kind] },
    command: [...testbed.node, inCheckout('dist/main.js')],
    env: { PIZZA_APISERVER_CRD: file },
  });
  const twin = { metadata: { name: `${kind.plural}.${TWIN_GROUP}` }, spec: { ...crd.spec, group: TWIN_GROUP } };
  await apply(plane.client, { ...crd, ...twin });
  const namespace = await testbed.namespace();
  await sleep(SETTLE_MS);

  let serial = 0;
  async function create(group: string): Promise<void> {
    const apiVersion = `${group}/${kind.storageVersion}`;
    const metadata = { name: `route-${++serial}`, labels: { app: 'shop' } };
    const text = await testbed.server.client.text({
      method: 'POST',
      path: `/apis/${apiVersion}/namespaces/${namespace}/${kind.plural}`,
      body: JSON.stringify({ apiVersion, kind: kind.name, metadata, spec: SPEC }),
    });
    // Only an object that was stored has its defaults.
    if (!text.includes('"kind":"Service"')) throw new Error(`a create answered: ${text.slice(0, 400)}`);
  }

  const targets = [
    { name: 'server', group: kind.group, pids: () => [daemon.pid] },
    { name: 'crd', group: TWIN_GROUP, pids: () => [] },
  ];
  const { server, crd: inEtcd } = await alternate(
    targets,
    (each) => measure(each, BUSY, () => create(each.group)),
    WARM,
  );
  if (server && inEtcd) comparisons('HTTPRoutes, 64 in flight')('create HTTPRoute', { server, crd: inEtcd }, 1.5);
}
