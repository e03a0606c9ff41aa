import { delimiter, join } from 'node:path';
import { readCrds } from '../../src/apiserver/crd/read-crds.js';
import { percentile, roundsOr } from './measure.js';
import { cpuMs, residentMb } from './processes.js';
import { atMost, figure, table } from './report.js';
import type { Testbed } from './testbed.js';

const ROUNDS = roundsOr(5);
const TARGET_SECONDS = 3;

/** From the start of the process until /readyz passes. Each path in `BENCH_CRDS` is one set of CRDs, and one row. */
export async function crdStart({ server, dir }: Testbed) {
  const paths = process.env.BENCH_CRDS?.split(delimiter) ?? [];
  if (paths.length === 0) return console.log('\ncrd-start was left out, since BENCH_CRDS names no files of CRDs.');
  const { process: daemon } = server.handle;
  const row = table('Starting with CRDs', ['Files', 'CRDs', 'Ready, s', 'CPU, s', 'Memory, MB']);

  async function start(path: string) {
    await daemon.stop();
    const startMs = performance.now();
    await daemon.start([`--crd=${path}`, `--storage=level:${join(dir, 'crd-start')}`]);
    const seconds = (performance.now() - startMs) / 1000;
    return { seconds, cpuSeconds: cpuMs([daemon.pid]).server / 1000, memoryMb: residentMb(daemon.pid) };
  }

  for (const path of paths) {
    const starts: Awaited<ReturnType<typeof start>>[] = [];
    while (starts.length < ROUNDS) starts.push(await start(path));
    const median = (field: keyof (typeof starts)[number]) =>
      percentile(
        starts.map((each) => each[field]),
        0.5,
      );
    const { length } = await readCrds([path]);
    row(
      path,
      length,
      atMost(median('seconds'), TARGET_SECONDS),
      figure(median('cpuSeconds')),
      figure(median('memoryMb')),
    );
  }
  await server.handle.restart();
}
