import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scheme as reportScheme } from '../../src/examples/reports/apis/generated/index.js';
import { messageOf } from '../../src/machinery/errors/message-of.js';
import { scheme } from '../../src/restaurant/apis/generated/index.js';
import { eventually, type AggregatedServer } from '../../src/testing/index.js';
import { inCheckout } from '../checkout.js';
import { progress } from '../script.js';
import { PROBE_TIMEOUT_MS, probeGets, probeReadiness, watchAvailability, watchOwnWrites } from './bystander.js';
import type { Probes } from './bystander.js';
import { H2Session } from './h2-session.js';
import { forEachUpTo, percentile } from './measure.js';
import type { Order, Tally } from './noisy-client.js';
import { MENU, NOISY_LOADS, SCRATCH } from './noisy-loads.js';
import { GROUP, pizzasOf } from './pizzas.js';
import { peakMib } from './processes.js';
import { atMost, table, verdict } from './report.js';
import { SETTLE_MS, stock, type Testbed } from './testbed.js';

const NAME = 'fairness';
const LOAD_MS = 1000 * Number(process.env.BENCH_SECONDS || 12);
/** The probes go on for this long, since a client that leaves all at once can do harm too. */
const AFTERMATH_MS = 1000;
const PIZZAS = 2000;
/** Makes a watch's first events 6 MB. The aggregator buffers 4 MiB for each, so less would never stall the server. */
const PADDING = 'x'.repeat(2000);
const TARGET = { p99Ms: 250, maxMs: 1000, mib: 1024 };

/** What others see while one ordinary user sends each load. `BENCH_LOADS` picks among them, as in `F1,F3`. */
export async function fairness(testbed: Testbed): Promise<void> {
  const names = process.env.BENCH_LOADS?.split(',') ?? Object.keys(NOISY_LOADS);
  if (!names.every((name) => Object.hasOwn(NOISY_LOADS, name)))
    throw new Error(`BENCH_LOADS takes some of ${Object.keys(NOISY_LOADS).join()}`);
  await testbed.server.handle.remove();
  const handle = await testbed.plane.startServer({
    name: NAME,
    scheme: { kinds: [...scheme.kinds, ...reportScheme.kinds] },
    command: [...testbed.node, inCheckout('hack/bench/fairness-server.js')],
    startsLater: true,
  });
  for (const namespace of [MENU, SCRATCH]) await testbed.namespace(namespace);

  const row = table('While one user is noisy', [
    'Load',
    "Another's gets: failed",
    'p99 ms',
    'Max ms',
    '/readyz: failed',
    'p99 ms',
    'Max ms',
    'APIService',
    "Another's watch",
    'Server',
    'Peak MiB',
    "The noisy user's replies",
  ]);
  const notes: string[] = [];
  for (const name of names) {
    const label = `${name}: ${NOISY_LOADS[name]?.title}`;
    const note = (text: string) => notes.push(`- ${name}, ${text.replaceAll(/\s+/g, ' ').slice(0, 300)}`);
    const dir = join(testbed.dir, `${NAME}-${name}`);
    try {
      await startAfresh(testbed, handle, dir);
      row(label, ...cellsOf(await underLoad(testbed, handle, name), note));
    } catch (error) {
      row(label, '**not measured**');
      progress(messageOf(error));
      process.exitCode = 1;
    }
    // It may be too busy to stop.
    await handle.process.kill();
    await rm(dir, { recursive: true, force: true });
  }
  if (notes.length > 0) console.log(`\n${notes.join('\n')}`);
  await handle.remove();
}

/** A new process on a new store, so that no load inherits another's memory or backlog. */
async function startAfresh(testbed: Testbed, handle: AggregatedServer, dir: string): Promise<void> {
  await handle.restart([`--storage=level:${dir}`]);
  await stock(testbed.plane.client, GROUP);
  const menu = pizzasOf({ client: await testbed.connect(), group: GROUP }, MENU, { padding: PADDING });
  await forEachUpTo(PIZZAS, (index) => menu.create(`p-${index}`));
  await sleep(SETTLE_MS);
}

async function underLoad(testbed: Testbed, handle: AggregatedServer, load: string) {
  const { plane, port, ca } = testbed;
  const own = pizzasOf({ client: await testbed.connect(), group: GROUP }, await testbed.namespace());
  await own.create('read');
  await own.create('written');
  const session = new H2Session({ port, ca, token: testbed.user.token });
  const { token } = await testbed.ordinaryUser('noisy');

  const noisy = fork(inCheckout('hack/bench/noisy-client.ts'));
  const stop = new AbortController();
  const exited = once(noisy, 'exit').then(() => Promise.reject(new Error('the noisy client ended by itself')));
  const answerTo = async (message: Order | 'tally'): Promise<unknown[]> => {
    noisy.send(message);
    return Promise.race([once(noisy, 'message'), exited]);
  };
  async function makeNoise(): Promise<Tally> {
    await sleep(LOAD_MS);
    const [tally] = await answerTo('tally');
    noisy.kill('SIGKILL');
    await sleep(AFTERMATH_MS);
    stop.abort();
    return tally as Tally;
  }
  try {
    // The watch is open before the noise begins, as a controller's would be.
    const watching = watchOwnWrites(session, { path: own.path, name: 'written' }, stop.signal);
    await answerTo({ load, port: NOISY_LOADS[load]?.isDirect ? handle.port : port, ca, token });
    const observing = Promise.all([
      makeNoise(),
      probeGets(session, `${own.path}/read`, stop.signal),
      probeReadiness(handle.client, stop.signal),
      watchAvailability(plane.client, NAME, stop.signal),
      watching,
    ]);
    const mib = await peakMib(handle.process.pid, () => observing);
    const [tally, gets, readiness, apiService, watch] = await observing;
    return { tally, gets, readiness, apiService, watch, mib, server: await troubleOf(handle) };
  } finally {
    stop.abort();
    noisy.kill('SIGKILL');
    session.close();
  }
}

/** Whether the server has crashed, or is still stuck now that the load has gone. */
async function troubleOf({ client, process: daemon }: AggregatedServer): Promise<string[]> {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  try {
    await eventually(() => client.requestOk('/readyz', { signal }), { signal });
    return [];
  } catch {
    if (daemon.pid !== undefined) return [`hung: not ready within ${PROBE_TIMEOUT_MS / 1000} s after the probes`];
    return [`crashed: ${/^FATAL.*/m.exec(daemon.log())?.[0] ?? daemon.log().slice(-250)}`];
  }
}

/** The first of each kind of failure goes to `note`. */
function cellsOf(result: Awaited<ReturnType<typeof underLoad>>, note: (text: string) => void): string[] {
  function probeCells(what: string, { latenciesMs, failures }: Probes): string[] {
    if (failures.length > 0) note(`${what}: ${failures[0]}`);
    return [
      `${failures.length} of ${latenciesMs.length} (${verdict(failures.length === 0, 'none')})`,
      atMost(percentile(latenciesMs, 0.99), TARGET.p99Ms),
      atMost(percentile(latenciesMs, 1), TARGET.maxMs),
    ];
  }
  function upOrNot(what: string, problems: readonly string[]): string {
    if (problems.length === 0) return 'up';
    note(`${what}: ${problems.join('; ')}`);
    return `**${/^(crashed|hung):/.exec(problems[0] ?? '')?.[1] ?? 'failed'}**`;
  }
  const { counts, examples } = result.tally;
  for (const [outcome, example] of Object.entries(examples)) note(`the noisy user's ${outcome}: ${example}`);
  return [
    ...probeCells("another's get", result.gets),
    ...probeCells('/readyz', result.readiness),
    upOrNot('the APIService', result.apiService),
    upOrNot("another's watch", result.watch),
    upOrNot('the server', result.server),
    atMost(result.mib, TARGET.mib),
    Object.entries(counts)
      .filter(([, count]) => count > 0)
      .map(([outcome, count]) => `${outcome}: ${count.toLocaleString('en')}`)
      .join(', '),
  ];
}
