import { once } from 'node:events';
import type { Http2Session } from 'node:http2';
import { deadline, untilAborted } from '../../machinery/abort.js';
import { tooManyRequests } from '../../machinery/errors/status.js';
import { isLongRunning, type RequestInfo } from '../../machinery/request-info.js';
import { type Release, Semaphore } from '../../machinery/semaphore.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { isHealthPath } from '../endpoints/health.js';
import { byUser, type Classify, type Flow } from './flows.js';
import { MAX_REPLY_BYTES, RequestShare } from './request-share.js';
import { type Refusal, Seats } from './seats.js';
import { SendWindow } from './send-window.js';
import { Turns } from './turns.js';

/** The bodies that have arrived unread, and the long URLs, of all requests that are running or waiting. */
const MAX_REQUEST_BYTES = 208 * 1024 * 1024;
/** What a client can send of a body before it is read: HTTP/2's window for one stream. */
const MAX_UNREAD_BODY_BYTES = 1024 * 1024;
/** A selector takes this many times its length once it is parsed. */
const BYTES_PER_URL_CHARACTER = 16;
/** A request that brings less is not counted. The seats and the queues bound the memory of those. */
const MIN_COUNTED_BYTES = 16 * 1024;
/** A request waits for a seat for this much of `--request-timeout`, as in Kubernetes. */
const QUEUE_SHARE_OF_TIMEOUT = 1 / 4;

const READ_VERBS = new Set(['get', 'list', 'head']);
const BODY_VERBS = new Set(['create', 'update', 'patch']);

export interface FairnessOptions {
  readonly maxRequestsInflight: number;
  readonly maxMutatingRequestsInflight: number;
  readonly maxWatches: number;
  readonly requestTimeoutMs: number;
}

export interface Rejection {
  readonly info: RequestInfo;
  readonly flow: Flow;
  readonly reason: Refusal | keyof typeof MESSAGES;
}

/** For the limits that Kubernetes lacks. */
const MESSAGES = {
  'watch-limit': 'Too many watches are open for this user, please try again later (see --max-watches).',
  'memory-limit': 'Too many large requests of this user are in flight, please try again later.',
  'unread-replies': 'Too many replies to this user have not been read, please try again later.',
};

/** Shares the server among its users by what their requests cost. Whoever has too much waits, and then gets 429. */
export class Fairness {
  readonly seats: { readonly reads: Seats; readonly writes: Seats };
  readonly #maxWaitMs: number;
  readonly #watches: Semaphore;
  readonly #requestMemory = new Semaphore(MAX_REQUEST_BYTES);
  readonly #replyMemory = new Semaphore(MAX_REPLY_BYTES);
  readonly #turns = new Turns();
  readonly #windows = new WeakMap<Http2Session, SendWindow>();

  constructor(options: FairnessOptions) {
    this.seats = {
      reads: new Seats(options.maxRequestsInflight),
      writes: new Seats(options.maxMutatingRequestsInflight),
    };
    this.#watches = new Semaphore(options.maxWatches || Infinity);
    this.#maxWaitMs = options.requestTimeoutMs * QUEUE_SHARE_OF_TIMEOUT;
  }

  /** Probes pass it by. */
  filter(onRejection: (rejection: Rejection) => void, classify: Classify = byUser): Filter {
    return (exchange) => {
      const { info, user } = exchange;
      if (isHealthPath(info.path)) return undefined;
      const flow = classify(user, info);
      const window = this.#windowOf(exchange);
      // A user's watches take turns apart from its other requests, or each write would wait for all the events before it.
      const line = isLongRunning(info) ? { ...flow, id: `watch ${flow.id}` } : flow;
      const share = new RequestShare(exchange, line, { turns: this.#turns, replyMemory: this.#replyMemory, window });
      exchange.share = share;
      exchange.onClose(() => share.close());

      const start = (reason: Rejection['reason'] | undefined) => {
        // A write's first turn comes when its body has.
        if (reason === undefined) return BODY_VERBS.has(info.verb) ? undefined : share.turn();
        onRejection({ info, flow, reason });
        const error = tooManyRequests(messageFor(reason));
        if (!mayBringBody(exchange)) throw error;
        return discardBody(exchange, this.#maxWaitMs).then(() => Promise.reject(error));
      };
      const outcome = flow.level.isExempt ? undefined : this.#admit(exchange, flow, window);
      return outcome instanceof Promise ? outcome.then(start) : start(outcome);
    };
  }

  /** Gives the reason, if the request is refused. What it takes is given back when the response closes. */
  #admit(
    exchange: Exchange,
    flow: Flow,
    window: SendWindow | undefined,
  ): Rejection['reason'] | Promise<Refusal | undefined> | undefined {
    const { info, user, signal } = exchange;
    const holds = (release: Release | undefined) => {
      if (release) exchange.onClose(release);
      return release !== undefined;
    };
    const hasMemory = (bytes: number) =>
      bytes < MIN_COUNTED_BYTES || holds(this.#requestMemory.tryAcquire(bytes, user.username));

    if (window?.holdsBack(user.username) && (isLongRunning(info) || info.verb === 'list')) return 'unread-replies';
    const { url = '', headers } = exchange.request;
    const declaredBytes = Math.min(Number(headers['content-length']) || 0, MAX_UNREAD_BODY_BYTES);
    if (!hasMemory(url.length * BYTES_PER_URL_CHARACTER + declaredBytes)) return 'memory-limit';
    if (isLongRunning(info)) {
      if (flow.level.maxShare === 0) return 'concurrency-limit';
      return holds(this.#watches.tryAcquire(1, user.username)) ? undefined : 'watch-limit';
    }

    const seats = READ_VERBS.has(info.verb) ? this.seats.reads : this.seats.writes;
    if (holds(seats.tryTake(flow))) return undefined;
    if (mayBringBody(exchange) && declaredBytes === 0 && !hasMemory(MAX_UNREAD_BODY_BYTES)) return 'memory-limit';
    return seats.wait(flow, this.#maxWaitMs, signal).then((outcome) => {
      if (typeof outcome === 'string') return outcome;
      exchange.onClose(outcome);
      return undefined;
    });
  }

  #windowOf({ request }: Exchange): SendWindow | undefined {
    const session = 'stream' in request ? request.stream.session : undefined;
    if (session && !this.#windows.has(session)) this.#windows.set(session, new SendWindow(session));
    return session && this.#windows.get(session);
  }
}

const messageFor = (reason: Rejection['reason']): string =>
  new Map<string, string>(Object.entries(MESSAGES)).get(reason) ?? 'Too many requests, please try again later.';

/** HTTP/1.1 leaves an unread body with the client. */
const mayBringBody = ({ request }: Exchange): boolean => 'stream' in request && !request.stream.endAfterHeaders;

/** A reply in the middle of an upload resets its stream, and after many resets HTTP/2 ends the connection that all users share. */
async function discardBody({ request, signal }: Exchange, maxMs: number): Promise<void> {
  const patience = deadline(signal, maxMs);
  await untilAborted(once(request.resume(), 'end'), patience.signal).finally(() => patience.end());
}
