import { check } from '../checker/check.js';
import { isWrite } from '../checker/history.js';
import { isUndone } from '../checker/undone.js';
import { Clients } from './clients.js';
import { seededRandom } from './random.js';
import { Recorder } from './recorder.js';
import { Trial } from './trial.js';

/** A kill can fall between two writes. Such a miss is not counted, and the fault is tried again. */
const MAX_ATTEMPTS = 20;
/** The log is read back this often: about a quarter of what the window holds. */
const WRITES_PER_AUDIT = 5_000;

/**
 * Injects `rounds` of every fault, in a seeded order, while clients work; then checks their history. A fault is a
 * function of the trial, a victim and a random source. It undoes its damage, and says whether it bit.
 */
export async function runFaults({ servers, faults, seed, rounds }) {
  const recorder = new Recorder();
  const trial = new Trial(servers, recorder);
  const random = seededRandom(`${seed}/schedule`);
  const schedule = Array.from({ length: rounds }, () => random.shuffled(Object.keys(faults))).flat();
  const acknowledged = () => servers.reduce((sum, server) => sum + recorder.writesThrough(server).acknowledged, 0);
  const injected = {};

  await Promise.all(servers.map((server) => trial.start(server)));
  recorder.history.start = await recorder.list(() => servers[0], 0);
  const clients = new Clients({ servers, recorder, seed, onError: trial.fail });
  try {
    let audited = 0;
    for (const [index, name] of schedule.entries()) {
      await inject(trial, faults[name], seededRandom(`${seed}/fault/${index}`)).catch((cause) => {
        throw new Error(`fault ${index + 1}, ${name}: ${cause.message}`, { cause });
      });
      injected[name] = (injected[name] ?? 0) + 1;
      if (acknowledged() < audited + WRITES_PER_AUDIT) continue;
      audited = acknowledged();
      await audit(trial);
    }
    await trial.untilEachCommits(servers);
    await clients.stopRequests();
    await audit(trial);
    await clients.untilWatchersReach(recorder.logEnd, trial.signal);
  } finally {
    const stopped = clients.stop();
    await Promise.all([...servers.map((server) => server.kill()), stopped]);
  }

  const { history } = recorder;
  const violations = check(history);
  const writes = history.operations.filter(({ request }) => isWrite(request));
  const unknown = writes.filter(({ outcome }) => outcome.kind === 'unknown').length;
  const undone = writes.filter(({ outcome, invoked }) => outcome.kind === 'ok' && isUndone(history, invoked)).length;
  const figures = {
    faults: injected,
    operations: history.operations.length,
    acknowledged: Object.fromEntries(
      servers.map((server) => [server.name, recorder.writesThrough(server).acknowledged]),
    ),
    unknown,
    unknownButCommitted: history.log.length - (acknowledged() - undone),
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
  await trial.until('the log has been read back', () => trial.recorder.readLog(server));
}
