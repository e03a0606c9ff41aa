import { writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { alone } from './alone.js';
import { openArena } from './arena.js';
import { chart } from './chart.js';
import { lists } from './lists.js';
import { postgres } from './postgres.js';
import { ratios } from './report.js';
import { latency, requests } from './requests.js';
import { soak } from './soak.js';
import { watches } from './watches.js';

/** In running order. The lists come late, since they leave kube-apiserver with a large heap. */
const PARTS = { requests, latency, watches, postgres, lists, alone, soak };
const CHARTED = ['requests', 'watches', 'postgres', 'lists'];

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!asked.every((name) => Object.hasOwn(PARTS, name)) || process.platform !== 'linux') {
  console.error(`usage, on Linux: [BENCH_ROUNDS=N] npm run bench -- [${Object.keys(PARTS).join('] [')}]`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
const arena = await openArena();
try {
  for (const [name, run] of Object.entries(PARTS)) if (asked.includes(name)) await run(arena);
  if (CHARTED.every((name) => asked.includes(name))) {
    await writeFile(inCheckout('docs/performance.svg'), chart(ratios));
    progress('\nDrew docs/performance.svg');
  }
} finally {
  await arena.teardown.run();
}
