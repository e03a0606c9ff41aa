import { writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { alone } from './alone.js';
import { chart, type Bar } from './chart.js';
import { crdStart } from './crd-start.js';
import { crdCreates } from './crd-creates.js';
import { fairness } from './fairness.js';
import { idle } from './idle.js';
import { labels } from './labels.js';
import { large } from './large.js';
import { listAlone, lists } from './lists.js';
import { many } from './many.js';
import { megabyte } from './megabyte.js';
import { move } from './move.js';
import { acquireNodes } from './nodes.js';
import { policies } from './policies.js';
import { postgres } from './postgres.js';
import { release } from './release.js';
import { figure } from './report.js';
import { latency, requests } from './requests.js';
import { soak } from './soak.js';
import { startTestbed, type Testbed } from './testbed.js';
import { versions } from './versions.js';
import { watchCosts, watches } from './watches.js';

/** A part prints its tables, and gives its bars if it has any in the chart. */
type Group = Readonly<Record<string, (testbed: Testbed) => Promise<Bar[] | void>>>;

const HEADLINE: Group = { idle, requests, 'list-alone': listAlone, watches, megabyte };

/** Each group has a control plane of its own. A part that leaves it with a large heap comes last. */
const GROUPS: readonly Group[] = [
  HEADLINE,
  { latency, 'watch-costs': watchCosts, postgres, lists },
  { labels },
  { versions },
  { alone, soak },
  { fairness },
  { release },
  { policies },
  { 'crd-creates': crdCreates },
  { many, large },
  { 'crd-start': crdStart },
  { move },
];
const PARTS = GROUPS.flatMap((group) => Object.keys(group));

const named = process.argv.slice(2).flatMap((name) => (name === 'headline' ? Object.keys(HEADLINE) : name));
const asked = named.length > 0 ? named : PARTS;
if (!asked.every((name) => PARTS.includes(name)) || process.platform !== 'linux') {
  console.error(`usage, on Linux: [BENCH_ROUNDS=N] npm run bench -- [headline] [${PARTS.join('] [')}]`);
  process.exit(2);
}

const nodes = await acquireNodes();
const releases = await Promise.all(nodes.map(({ path }) => runOrThrow([path, '-p', 'process.versions.node'], {})));
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${releases.map((each) => each.trim()).join(' and ')}`,
);
for (const group of GROUPS) {
  const parts = Object.entries(group).filter(([name]) => asked.includes(name));
  if (parts.length === 0) continue;
  const bars: Bar[] = [];
  const testbed = await startTestbed(nodes);
  try {
    for (const [, run] of parts) bars.push(...((await run(testbed)) ?? []));
  } finally {
    await testbed.teardown.run();
  }
  if (group === HEADLINE && parts.length === Object.keys(HEADLINE).length) {
    const file = process.env.BENCH_CHART || inCheckout('docs/performance.svg');
    await writeFile(file, chart(bars));
    progress(`\nDrew ${file}`);
  }
}
progress(`\nThe run took ${figure(performance.now() / 60_000)} minutes`);
