// The noisy user, in a process of its own so that its work does not delay the probes. The parent sends an order, hears
// that the load has begun, and with its next message asks for the tally.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/machinery/errors/message-of.js';
import { H2Session, headOf, startOf, type Caller } from './h2-session.js';
import { NOISY_LOADS } from './noisy-loads.js';

/** Under every server's limit on streams, so that no request waits in this client. */
const STREAMS_PER_CONNECTION = 100;
/** Far less than any Retry-After asks for. */
const RETRY_PAUSE_MS = 100;

export interface Order extends Caller {
  readonly load: string;
}

export interface Tally {
  /** By status code, or by what else became of a request. */
  readonly counts: Record<string, number>;
  /** The first message for each outcome that is not a success. */
  readonly examples: Record<string, string>;
}

const [order] = (await once(process, 'message')) as [Order];
const load = NOISY_LOADS[order.load];
if (!load) throw new Error(`there is no load ${order.load}`);
const { isUnread, mark = '' } = load;
const described = load.request();
const request = { ...described, body: described.body === undefined ? undefined : Buffer.from(described.body) };

const tally: Tally = { counts: {}, examples: {} };
let unanswered = 0;

function count(outcome: string, example?: string): void {
  tally.counts[outcome] = (tally.counts[outcome] ?? 0) + 1;
  if (example !== undefined) tally.examples[outcome] ??= /"message":"((?:\\.|[^"])*)/.exec(example)?.[1] ?? example;
}

/** Says whether the request succeeded. */
async function attempt(session: H2Session): Promise<boolean> {
  const stream = session.send(request);
  const { status, retryAfter } = await headOf(stream);
  if (status === 200 && isUnread) {
    count('200');
    unanswered--;
    await new Promise((resolve) => stream.once('close', resolve));
    unanswered++;
    count('ended by the server');
    return false;
  }
  const text = await startOf(stream).finally(() => stream.destroy());
  if (status === 429 && !/^[1-9]\d*$/.test(retryAfter ?? '')) count('429 **without Retry-After**', text);
  else if (status >= 300) count(String(status), text);
  else if (text.includes(mark)) count(String(status));
  else count(`${status} **with a wrong body**`, text);
  return status < 300;
}

async function keepSending(session: H2Session): Promise<never> {
  for (unanswered++; ;) {
    const succeeded = await attempt(session).catch((error: unknown) => count('broken', messageOf(error)));
    if (succeeded) continue;
    unanswered--;
    await sleep(RETRY_PAUSE_MS);
    unanswered++;
  }
}

process.on('disconnect', () => process.exit());
process.once('message', () => process.send?.({ ...tally, counts: { ...tally.counts, unanswered } }));
process.send?.('begun');
for (let first = 0; first < load.inFlight; first += STREAMS_PER_CONNECTION) {
  const session = new H2Session(order);
  for (let left = Math.min(STREAMS_PER_CONNECTION, load.inFlight - first); left > 0; left--) void keepSending(session);
}
