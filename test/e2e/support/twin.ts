import { inCheckout } from '../../../hack/checkout.js';
import { scheme as restaurant } from '../../../src/restaurant/apis/generated/index.js';
import type { AggregatedServer } from '../../../src/testing/control-plane/aggregated-server.js';
import { startTwin } from '../../../src/testing/twin/twin.js';
import { scheme as library } from '../../fixtures/apis/generated/index.js';
import { plane, useCluster } from './cluster.js';

/** The twin's name for each group that has one. Filled before the tests of a `describe` that calls `useTwins()`. */
export const twinGroups = new Map<string, string>();

/** The second server, which serves the library. Set at the same time. */
export let libraryServer: AggregatedServer;

const twins = [];
let started;

async function addTwin(scheme, folder) {
  const twin = await startTwin(plane, { scheme, crds: inCheckout(`${folder}/generated/crds.yaml`) });
  twins.push(twin);
  for (const { group } of scheme.kinds) twinGroups.set(group, twin.groupFor(group));
}

async function start() {
  await addTwin(restaurant, 'src/restaurant/apis');
  await addTwin(library, 'test/fixtures/apis');
  const command = [
    process.execPath,
    '--import',
    inCheckout('node_modules/tsx/dist/loader.mjs'),
    inCheckout('test/fixtures/library-server.ts'),
  ];
  libraryServer = await plane.startServer({ name: 'library-apiserver', scheme: library, command });
}

/** Call it in a `describe` that needs both APIs, the restaurant and the library, and the twin of each. */
export function useTwins() {
  useCluster();
  before('start the twins and the second server', function () {
    this.timeout(0);
    return (started ??= start());
  });
}

// Outside any `describe`, so it runs once, after the last file.
after('stop the twins', () => Promise.all(twins.map((twin) => twin.stop())));
