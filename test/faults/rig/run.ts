import { lastLines } from '../../../src/testing/programs/child.js';
import { check } from '../checker/check.js';
import { isWrite } from '../checker/history.js';
import { isUndone } from '../checker/undone.js';
import { Clients } from './clients.js';
import { seededRandom } from './random.js';
import { Recorder } from './recorder.js';
import { stockUp } from './stock-up.js';
import { Trial } from './trial.js';

/** A kill can fall between two writes. Such a miss is not counted, and the fault is tried again. */
const MAX_ATTEMPTS = 20;
/** The log is read back this often: about half of what it is sure to hold. */
const WRITES_PER_AUDIT = 2_500;

/**
 * Injects each kind of fault once, and then more up to `count` or `maxMs`, in a seeded order while clients work; then
 * checks their history. A fault is a function of the trial, a victim and a random source. It undoes its damage, and says
 * whether it bit.
 */
export async function runFaults({ servers, faults, weights, seed, count, maxMs, onProgress }) {
  const deadlineMs = performance.now() + maxMs;
  const recorder = new Recorder();
  const trial = new Trial(servers, recorder);
  const random = seededRandom(`${seed}/schedule`);
  const names = Object.keys(faults);
  const round = names.flatMap((name) => Array(weights[name] ?? 1).fill(name));
  const schedule = random.shuffled(names);
  while (schedule.length < count) schedule.push(...random.shuffled(round).slice(0, count - schedule.length));
  const acknowledged = () => servers.reduce((sum, server) => sum + recorder.writesThrough(server).acknowledged, 0);
  const injected = {};
  const seconds = {};

  await Promise.all(servers.map((server) => trial.start(server)));
  const revisions = await stockUp(trial);
  const clients = (trial.clients = new Clients({ servers, recorder, revisions, seed, onError: trial.fail }));
  try {
    let audited = 0;
    for (const [index, name] of schedule.entries()) {
      const startMs = performance.now();
      if (index >= names.length && startMs > deadlineMs) break;
      await inject(trial, faults[name], seededRandom(`${seed}/fault/${index}`)).catch((cause) => {
        const logs = servers.map((server) => `${server.name} logged:\n${lastLines(server.log, 10)}`);
        throw new Error([`fault ${index + 1}, ${name}: ${cause.message}`, ...logs].join('\n'), { cause });
      });
      injected[name] = (injected[name] ?? 0) + 1;
      seconds[name] = (seconds[name] ?? 0) + (performance.now() - startMs) / 1000;
      onProgress(index + 1);
      if (acknowledged() < audited + WRITES_PER_AUDIT) continue;
      audited = acknowledged();
      await audit(trial);
    }
    await trial.untilEachCommits(servers);
    await clients.stopRequests();
    await audit(trial);
    await trial.listAll();
    await clients.untilWatchersCatchUp(trial.signal);
  } finally {
    const stopped = clients.stop();
    await Promise.all([...servers.map((server) => server.kill()), stopped]);
  }

  const { history } = recorder;
  const violations = check(history);
  const writes = history.operations.filter(({ request }) => isWrite(request));
  const unknown = writes.filter(({ outcome }) => outcome.kind === 'unknown').length;
  const undone = writes.filter(({ outcome, invoked }) => outcome.kind === 'ok' && isUndone(history, invoked)).length;
  const acknowledgedOf = (prefix: string) =>
    writes.filter(({ request, outcome }) => outcome.kind === 'ok' && 'key' in request && request.key.startsWith(prefix))
      .length;
  const authored = history.log.filter(({ reserved }) => reserved === undefined).length;
  const figures = {
    faults: injected,
    seconds: Object.fromEntries(names.map((name) => [name, Math.round(seconds[name])])),
    operations: history.operations.length,
    acknowledged: Object.fromEntries(
      servers.map((server) => [server.name, recorder.writesThrough(server).acknowledged]),
    ),
    transactions: acknowledgedOf('orders/'),
    largeWrites: acknowledgedOf('reports/'),
    unknown,
    unknownButCommitted: authored - (acknowledged() - undone),
    undone,
    watchEvents: history.watches.reduce((sum, { events }) => sum + events.length, 0),
    watches: clients.watchCounts,
    lost: violations.filter(({ name }) => name === 'lost write').length,
    violations: violations.length,
  };
  return { history, violations, figures };
}

async function inject(trial: Trial, fault, random) {
  const victim = random.pick(trial.servers);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    await trial.untilEachCommits(trial.servers);
    if (await fault(trial, victim, random)) return;
  }
  throw new Error(`it did not bite in ${MAX_ATTEMPTS} attempts`);
}

/** Reads the log back through a server that remembers nothing. */
async function audit(trial: Trial) {
  const [server] = trial.servers;
  await server.kill();
  await trial.start(server);
  await trial.readLog();
}
