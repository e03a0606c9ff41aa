import { setTimeout as sleep } from 'node:timers/promises';
import { isList, valueAt } from '../../src/machinery/json.js';
import { scheme } from '../../src/restaurant/apis/generated/index.js';
import { eventually, startTwin } from '../../src/testing/index.js';
import { progress } from '../script.js';
import { list } from './listing.js';
import { SIZES } from './lists.js';
import { alternate, forEachUpTo, measure, resultOf } from './measure.js';
import { GROUP, MERGE, pizzasOf } from './pizzas.js';
import { comparisons, figure } from './report.js';
import { PIZZA_CRDS, SETTLE_MS, type Target, type Testbed } from './testbed.js';

const ONCE = { inFlight: 1, seconds: 0 };

/** The CRD with a conversion webhook. It serves its second version only when told to, since that slows every write. */
async function startConvertingCrd({ plane, crd, teardown }: Testbed) {
  const twin = await startTwin(plane, { scheme, crds: PIZZA_CRDS });
  teardown.add(() => twin.stop());
  const group = twin.groupFor(GROUP);
  const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/pizzas.${group}`;
  const all = valueAt(await plane.client.requestOk(path), ['spec', 'versions']);

  async function serveOtherVersion(served: boolean): Promise<void> {
    const versions = isList(all) ? all.filter((version) => served || valueAt(version, ['storage'])) : [];
    await plane.client.requestOk(path, { method: 'PATCH', headers: MERGE, body: { spec: { versions } } });
    if (served) return;
    await sleep(SETTLE_MS);
    const list = `/apis/${group}/v1beta1/namespaces/default/pizzas?resourceVersion=0`;
    await eventually(() => plane.client.requestOk(list), { timeoutMs: 120_000 });
  }
  await serveOtherVersion(false);
  return { ...crd, group, serveOtherVersion };
}

/**
 * The first list in the version that is not stored. A CRD converts all its objects as soon as it serves a version, and
 * answers no list until then, so its time runs from that moment. No other pizzas may be stored.
 */
export async function versions(testbed: Testbed): Promise<void> {
  const { server } = testbed;
  const crd = await startConvertingCrd(testbed);
  const namespace = await testbed.namespace();
  const compare = comparisons('The first list in the other version');
  let stored = 0;
  for (const size of SIZES) {
    progress(`Filling each up to ${size} pizzas`);
    for (const target of [server, crd]) await forEachUpTo(size - stored, () => pizzasOf(target, namespace).create());
    stored = size;

    async function firstTime(target: Target) {
      const path = `${pizzasOf(target, namespace).path.replace('v1beta1', 'v1alpha1')}?resourceVersion=0`;
      const attempt = () => eventually(() => list(target, path, size), { timeoutMs: 600_000 });
      if (target === crd) {
        await crd.serveOtherVersion(true);
        return measure(crd, ONCE, attempt).finally(() => crd.serveOtherVersion(false));
      }
      // Only a new process has converted nothing yet.
      await server.handle.restart();
      await sleep(SETTLE_MS);
      return measure(server, ONCE, attempt);
    }
    const rounds = size === SIZES[0] ? 3 : 1;
    const results = await alternate<Target>([server, crd], firstTime, { rounds, warmUps: 0 });
    const label = `first list of ${figure(size)} in v1alpha1`;
    compare(label, { server: resultOf(results, 'server'), crd: resultOf(results, 'crd') }, 5);
  }
}
