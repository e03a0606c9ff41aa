import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../src/testing/index.js';
import { progress } from '../script.js';
import { list } from './listing.js';
import { SIZES } from './lists.js';
import { alternate, forEachUpTo, measure } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons, figure } from './report.js';
import { SETTLE_MS } from './testbed.js';

const ONCE = { inFlight: 1, seconds: 0 };

/**
 * The first list in the version that is not stored. A CRD converts all its objects as soon as it serves a version, and
 * answers no list until then, so its time runs from that moment. No other pizzas may be stored.
 */
export async function versions(testbed) {
  const { server, crd } = testbed;
  const namespace = await testbed.namespace();
  const compare = comparisons('The first list in the other version');
  let stored = 0;
  for (const size of SIZES) {
    progress(`Filling each up to ${size} pizzas`);
    for (const target of [server, crd]) await forEachUpTo(size - stored, () => pizzasOf(target, namespace).create());
    stored = size;

    async function firstTime(target) {
      const path = `${pizzasOf(target, namespace).path.replace('v1beta1', 'v1alpha1')}?resourceVersion=0`;
      const attempt = () => eventually(() => list(target, path, size), { timeoutMs: 600_000 });
      if (target === crd) {
        await testbed.serveTwinVersion(true);
        return measure(crd, ONCE, attempt).finally(() => testbed.serveTwinVersion(false));
      }
      // Only a new process has converted nothing yet.
      await server.handle.restart();
      await sleep(SETTLE_MS);
      return measure(server, ONCE, attempt);
    }
    const rounds = size === SIZES[0] ? 3 : 1;
    compare(
      `first list of ${figure(size)} in v1alpha1`,
      await alternate([server, crd], firstTime, { rounds, warmUps: 0 }),
      5,
    );
  }
}
