import { setTimeout as sleep } from 'node:timers/promises';
import type { Request, Watch } from '../checker/history.js';
import { KINDS, pickKind } from './kinds.js';
import { Pace } from './pace.js';
import { seededRandom } from './random.js';
import { hasFailed, type Recorder } from './recorder.js';
import type { Server } from './server.js';
import { until } from './until.js';
import { watch } from './wire.js';

/** Each server has its own, or they would all end up waiting for the one that is frozen. */
const WRITERS_PER_SERVER = 4;
const LISTERS = 2;
const WATCHERS = 3;
/** A list costs as much as many writes. */
const MAX_LISTER_PAUSE_MS = 200;
const MAX_WATCHER_PAUSE_MS = 20;
const MAX_EVENTS_PER_CONNECTION = 50;

/** Writers, listers and watchers that go on, whatever happens to the servers, until they are stopped. */
export class Clients {
  /** How often a watch went on over a new connection, and how often it was told to list again. */
  readonly watchCounts = { resumed: 0, expired: 0 };
  /** While it is set, no large object's body is replaced or deleted. */
  keepsBodies = false;
  readonly #servers: Server[];
  readonly #recorder: Recorder;
  readonly #revisions: Map<string, number>;
  readonly #watches: (Watch | undefined)[] = [];
  readonly #stopRequests = new AbortController();
  readonly #stopWatches = new AbortController();
  readonly #requesters: Promise<void>[];
  readonly #watchers: Promise<void>[];
  readonly #paces: Map<Server, Pace>;
  readonly #inFlight = new Set<Promise<unknown>>();
  #pause: Promise<unknown> | undefined;

  constructor({ servers, recorder, revisions, seed, onError }) {
    this.#revisions = revisions;
    this.#servers = servers;
    this.#recorder = recorder;
    this.#paces = new Map(servers.map((server) => [server, new Pace()]));
    const repeat = (name: string, count: number, { signal }: AbortController, step) =>
      Array.from({ length: count }, async (_, index) => {
        const random = seededRandom(`${seed}/${name}/${index}`);
        while (!signal.aborted) await step(random, index).catch(onError);
      });
    const writers = (server: Server) =>
      repeat(server.name, WRITERS_PER_SERVER, this.#stopRequests, async (random) => {
        await this.#paces.get(server).pause(random);
        await this.#unlessPaused(() => this.#request(server, random));
      });
    const listers = repeat('lister', LISTERS, this.#stopRequests, async (random) => {
      await this.#paces.get(random.pick(servers)).pause(random);
      await sleep(random.below(MAX_LISTER_PAUSE_MS));
      await this.#list(random, pickKind(random).prefix);
    });
    this.#requesters = [...servers.flatMap(writers), ...listers];
    this.#watchers = repeat('watcher', WATCHERS, this.#stopWatches, async (random, index) => {
      await sleep(random.below(MAX_WATCHER_PAUSE_MS));
      await this.#watch(random, index);
    });
  }

  hurry(servers = this.#servers) {
    for (const server of servers) this.#paces.get(server).hurry();
  }

  /** No request is in flight during the work. Open watches go on. */
  async whilePaused<T>(work: () => Promise<T>): Promise<T> {
    const working = Promise.allSettled(this.#inFlight).then(work);
    this.#pause = working.catch(() => undefined).then(() => (this.#pause = undefined));
    return working;
  }

  /** Resolves when every request has its outcome. The watchers go on. */
  async stopRequests() {
    this.#stopRequests.abort();
    this.hurry();
    await Promise.all(this.#requesters);
  }

  /** A watch that fell silent would break no other rule. */
  untilWatchersCatchUp(signal: AbortSignal) {
    const endOf = ({ prefix }: Watch) =>
      this.#recorder.history.log.findLast(({ key }) => key.startsWith(prefix)).revision;
    const isThere = (current) => current !== undefined && cursorOf(current) >= endOf(current);
    const allThere = () => this.#watches.filter(isThere).length === WATCHERS;
    return until('every watcher has the last change', allThere, signal);
  }

  async stop() {
    this.#stopWatches.abort();
    await Promise.all([this.stopRequests(), ...this.#watchers]);
  }

  async #unlessPaused<T>(request: () => Promise<T>): Promise<T> {
    while (this.#pause) await this.#pause;
    const answer = request();
    this.#inFlight.add(answer);
    return answer.finally(() => this.#inFlight.delete(answer));
  }

  async #request(server: Server, random) {
    const { prefix, keys, verbs: allVerbs } = pickKind(random);
    const verbs = this.keepsBodies && prefix === 'reports/' ? ['get', 'patch'] : allVerbs;
    const key = random.pick(keys);
    const basedOn = this.#revisions.get(key);
    const value = this.#recorder.tick();
    const verb = random.pick(basedOn ? verbs : ['get', 'create', 'create']);
    const fields = {
      get: {},
      create: { value },
      update: { value, basedOn },
      patch: { value, basedOn },
      delete: { basedOn },
    }[verb];
    const outcome = await this.#recorder.perform(server, { verb, key, ...fields } as Request);
    if (hasFailed(outcome)) return;
    if (outcome.kind === 'ok') this.#revisions.set(key, outcome.object?.revision);
    else if (verb === 'get') this.#revisions.delete(key);
    else await this.#refresh(server, key);
  }

  async #refresh(server: Server, key: string) {
    const outcome = await this.#recorder.perform(server, { verb: 'get', key });
    if (!hasFailed(outcome)) this.#revisions.set(key, outcome.kind === 'ok' ? outcome.object.revision : undefined);
  }

  /** In two to six pages, and a third of the time by a label. */
  #list(random, prefix: string) {
    const limit = Math.ceil(KINDS.find((kind) => kind.prefix === prefix).keys.length / (2 + random.below(5)));
    const parity = random.pick([0, 1, ...Array(4)]);
    return this.#unlessPaused(() => this.#recorder.list(() => random.pick(this.#servers), { prefix, parity, limit }));
  }

  /** Follows a watch for the length of one connection. */
  async #watch(random, index: number) {
    const isBusy = !this.#stopRequests.signal.aborted;
    const isResumed = this.#watches[index] !== undefined;
    const current = (this.#watches[index] ??= await this.#newWatch(random));
    const connection = await random.pick(this.#servers).connection();
    if (!current || !connection) return;

    const before = current.events.length;
    const wanted = isBusy ? 1 + random.below(MAX_EVENTS_PER_CONNECTION) : Infinity;
    for await (const change of watch(connection, current.prefix, cursorOf(current), this.#stopWatches.signal)) {
      if (change === 'expired') {
        this.watchCounts.expired++;
        this.#watches[index] = undefined;
        break;
      }
      if (current.events.push({ ...change, received: this.#recorder.tick() }) >= before + wanted) break;
    }
    if (isResumed && current.events.length > before) this.watchCounts.resumed++;
    // Never after a broken connection: a watch that a fault has cut off must resume.
    if (current.events.length >= before + wanted && random.below(5) === 0) this.#watches[index] = undefined;
  }

  /** From a list, or now and then from the past, like a client that has been away. */
  async #newWatch(random): Promise<Watch | undefined> {
    const { prefix } = pickKind(random);
    const listed = await this.#list(random, prefix);
    if (listed === undefined) return undefined;
    const started = { prefix, from: random.below(4) === 0 ? random.pick(this.#recorder.listed) : listed, events: [] };
    this.#recorder.history.watches.push(started);
    return started;
  }
}

const cursorOf = ({ from, events }: Watch) => events.at(-1)?.revision ?? from;
