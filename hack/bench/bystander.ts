import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/machinery/errors/message-of.js';
import { isList, valueAt } from '../../src/machinery/json.js';
import { eventually, type HttpsClient } from '../../src/testing/index.js';
import type { Request } from './h2-client.js';
import { headOf, startOf, type H2Session } from './h2-session.js';
import { ITEM_MARK, MERGE } from './pizzas.js';

// What everyone else sees while one user is noisy. Each function here runs until its `until` is aborted.

/** A probe that takes longer has failed. */
export const PROBE_TIMEOUT_MS = 10_000;
const INTERVAL_MS = { get: 20, readyz: 100, write: 250, recheck: 2000 };

export interface Probes {
  /** Of the failures too. */
  readonly latenciesMs: readonly number[];
  readonly failures: readonly string[];
}

/** Starts probes by the clock. Waiting for each would take fewer samples just when the server is slow. */
async function every(
  intervalMs: number,
  until: AbortSignal,
  probe: (timeout: AbortSignal) => Promise<unknown>,
): Promise<Probes> {
  const latenciesMs: number[] = [];
  const failures: string[] = [];
  async function timed(): Promise<void> {
    const [startMs, timeout] = [performance.now(), AbortSignal.timeout(PROBE_TIMEOUT_MS)];
    await probe(timeout).catch((error: unknown) => failures.push(timeout.aborted ? 'timed out' : messageOf(error)));
    latenciesMs.push(performance.now() - startMs);
  }
  const started: Promise<void>[] = [];
  for (const startMs = performance.now(); !until.aborted;) {
    started.push(timed());
    await sleep(intervalMs - ((performance.now() - startMs) % intervalMs));
  }
  await Promise.all(started);
  return { latenciesMs, failures };
}

async function expecting(mark: string, session: H2Session, request: Request, timeout: AbortSignal): Promise<string> {
  const stream = session.send(request, timeout);
  const { status } = await headOf(stream);
  const text = await startOf(stream);
  if (status !== 200 || !text.includes(mark)) throw new Error(`${status} ${text.trim()}`);
  return text;
}

export const probeGets = (session: H2Session, path: string, until: AbortSignal): Promise<Probes> =>
  every(INTERVAL_MS.get, until, (timeout) => expecting(ITEM_MARK, session, { path }, timeout));

/** As the kubelet does: anonymously, on a new connection each time. */
export const probeReadiness = (server: HttpsClient, until: AbortSignal): Promise<Probes> =>
  every(INTERVAL_MS.readyz, until, (signal) => server.requestOk('/readyz', { as: {}, signal }));

/** Patches one pizza again and again, and watches its collection. Gives what went wrong. */
export async function watchOwnWrites(
  session: H2Session,
  { path, name }: { path: string; name: string },
  until: AbortSignal,
): Promise<string[]> {
  const watch = session.send({ path: `${path}?watch=true` });
  const seen = new Set<string | undefined>();
  const noteIn = (text: string) => /"note":"(own-\d+)"/.exec(text)?.[1];
  let hasEnded = false;
  watch.on('close', () => (hasEnded = true));
  createInterface({ input: watch })
    .on('line', (line) => seen.add(noteIn(line)))
    .on('error', () => undefined);

  let serial = 0;
  const written: string[] = [];
  const { failures } = await every(INTERVAL_MS.write, until, async (timeout) => {
    const note = `own-${++serial}`;
    const body = JSON.stringify({ metadata: { annotations: { note } } });
    await expecting(`"${note}"`, session, { method: 'PATCH', path: `${path}/${name}`, headers: MERGE, body }, timeout);
    written.push(note);
  });
  function checkEvents(): void {
    const missing = written.filter((note) => !seen.has(note)).length;
    if (hasEnded) return;
    if (missing > 0) throw new Error(`${missing} of ${written.length} events never came`);
  }
  const problems = failures.length > 0 ? [`${failures.length} of ${serial} writes failed: ${failures[0]}`] : [];
  await eventually(checkEvents, { timeoutMs: PROBE_TIMEOUT_MS }).catch((error) => problems.push(messageOf(error)));
  if (hasEnded) problems.unshift('the watch ended');
  watch.destroy();
  return problems;
}

/** Watches the APIServices that lead to the Service in a namespace. Gives each reason why one was not Available. */
export async function watchAvailability(admin: HttpsClient, namespace: string, until: AbortSignal): Promise<string[]> {
  const watch = await admin.stream('/apis/apiregistration.k8s.io/v1/apiservices?watch=true&resourceVersion=0');
  const problems = new Set<string>();
  let [isOpen, wasAvailable] = [true, false];
  async function read(): Promise<void> {
    for (let event; (event = await watch.next()) !== undefined;) {
      if (valueAt(event, ['object', 'spec', 'service', 'namespace']) !== namespace) continue;
      const conditions = valueAt(event, ['object', 'status', 'conditions']);
      const available = isList(conditions) && conditions.find((each) => valueAt(each, ['type']) === 'Available');
      if (valueAt(available, ['status']) === 'True') wasAvailable = true;
      else problems.add(String(valueAt(available, ['reason'])));
    }
  }
  const ended = () => (isOpen = false);
  read().then(ended, ended);

  // The aggregator looks only every 30 s, or when the Service changes. A short load would slip through.
  await every(INTERVAL_MS.recheck, until, (signal) => {
    const body = { metadata: { annotations: { recheck: String(Date.now()) } } };
    const path = `/api/v1/namespaces/${namespace}/services/api`;
    return admin.requestOk(path, { method: 'PATCH', headers: MERGE, body, signal });
  });
  if (!isOpen || !wasAvailable) problems.add('it could not be watched');
  watch.close();
  return [...problems];
}
