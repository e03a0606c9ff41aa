import { writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { alone } from './alone.js';
import { chart } from './chart.js';
import { crdStart } from './crd-start.js';
import { crdCreates } from './crd-creates.js';
import { fairness } from './fairness.js';
import { labels } from './labels.js';
import { large } from './large.js';
import { lists } from './lists.js';
import { many } from './many.js';
import { move } from './move.js';
import { policies } from './policies.js';
import { postgres } from './postgres.js';
import { release } from './release.js';
import { ratios } from './report.js';
import { latency, requests } from './requests.js';
import { soak } from './soak.js';
import { startTestbed } from './testbed.js';
import { versions } from './versions.js';
import { watches } from './watches.js';

/** Each group has a control plane of its own. The lists come last in theirs, since they leave it with a large heap. */
const GROUPS = [
  { requests, latency, watches, postgres, lists },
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
const PARTS = Object.assign({}, ...GROUPS);
const CHARTED = ['requests', 'watches', 'postgres', 'lists', 'labels'];

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!asked.every((name) => Object.hasOwn(PARTS, name)) || process.platform !== 'linux') {
  console.error(`usage, on Linux: [BENCH_ROUNDS=N] npm run bench -- [${Object.keys(PARTS).join('] [')}]`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const group of GROUPS) {
  const parts = Object.entries(group).filter(([name]) => asked.includes(name));
  if (parts.length === 0) continue;
  const testbed = await startTestbed();
  try {
    for (const [, run] of parts) await run(testbed);
  } finally {
    await testbed.teardown.run();
  }
}
if (CHARTED.every((name) => asked.includes(name))) {
  // The ratios for the other version would dwarf the rest.
  const charted = new Map([...ratios].filter(([label]) => !label.includes('v1alpha1')));
  await writeFile(inCheckout('docs/performance.svg'), chart(charted));
  progress('\nDrew docs/performance.svg');
}
