import { setTimeout as sleep } from 'node:timers/promises';
import type { Request, Watch } from '../checker/history.js';
import { seededRandom } from './random.js';
import { hasFailed, type Recorder } from './recorder.js';
import type { Server } from './server.js';
import { until } from './until.js';
import { watch } from './wire.js';

/** Few, so that clients collide. */
const KEYS = [...'abcdefghijkl'];
/** Each server has its own, or they would all end up waiting for the one that is frozen. */
const WRITERS_PER_SERVER = 4;
const LISTERS = 2;
const WATCHERS = 2;
const MAX_PAUSE_MS = 20;
const MAX_EVENTS_PER_CONNECTION = 100;

/** Writers, listers and watchers that go on, whatever happens to the servers, until they are stopped. */
export class Clients {
  /** How often a watch went on over a new connection, and how often it was told to list again. */
  readonly watchCounts = { resumed: 0, expired: 0 };
  readonly #servers: Server[];
  readonly #recorder: Recorder;
  readonly #revisions = new Map<string, number>();
  readonly #watches: (Watch | undefined)[] = [];
  readonly #stopRequests = new AbortController();
  readonly #stopWatches = new AbortController();
  readonly #requesters: Promise<void>[];
  readonly #watchers: Promise<void>[];

  constructor({ servers, recorder, seed, onError }) {
    this.#servers = servers;
    this.#recorder = recorder;
    const repeat = (name: string, count: number, { signal }: AbortController, step) =>
      Array.from({ length: count }, async (_, index) => {
        const random = seededRandom(`${seed}/${name}/${index}`);
        while (!signal.aborted) {
          await step(random, index).catch(onError);
          await sleep(random.below(MAX_PAUSE_MS));
        }
      });
    this.#requesters = [
      ...servers.flatMap((server) =>
        repeat(server.name, WRITERS_PER_SERVER, this.#stopRequests, (random) => this.#request(server, random)),
      ),
      ...repeat('lister', LISTERS, this.#stopRequests, (random) => this.#list(random)),
    ];
    this.#watchers = repeat('watcher', WATCHERS, this.#stopWatches, (random, index) => this.#watch(random, index));
  }

  /** Resolves when every request has its outcome. The watchers go on. */
  async stopRequests() {
    this.#stopRequests.abort();
    await Promise.all(this.#requesters);
  }

  /** A watch that fell silent would break no other rule. */
  untilWatchersReach(revision: number, signal: AbortSignal) {
    const isThere = (current) => current !== undefined && cursorOf(current) >= revision;
    const allThere = () => this.#watches.filter(isThere).length === WATCHERS;
    return until(`every watcher has reached revision ${revision}`, allThere, signal);
  }

  async stop() {
    this.#stopWatches.abort();
    await Promise.all([this.stopRequests(), ...this.#watchers]);
  }

  async #request(server: Server, random) {
    const key = random.pick(KEYS);
    const basedOn = this.#revisions.get(key);
    const value = this.#recorder.tick();
    const verb = random.pick(basedOn ? ['get', 'update', 'update', 'update', 'delete'] : ['get', 'create', 'create']);
    const fields = { get: {}, create: { value }, update: { value, basedOn }, delete: { basedOn } }[verb];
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

  #list(random) {
    return this.#recorder.list(() => random.pick(this.#servers), 2 + random.below(5));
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
    for await (const change of watch(connection, cursorOf(current), this.#stopWatches.signal)) {
      if (change === 'expired') {
        this.watchCounts.expired++;
        this.#watches[index] = undefined;
        break;
      }
      if (current.events.push({ ...change, received: this.#recorder.tick() }) >= before + wanted) break;
    }
    if (isResumed && current.events.length > before) this.watchCounts.resumed++;
    // Never after a broken connection: a watch that a fault has cut off must resume.
    if (current.events.length >= before + wanted && random.below(10) === 0) this.#watches[index] = undefined;
  }

  /** From a list, or now and then from the past, like a client that has been away. */
  async #newWatch(random): Promise<Watch | undefined> {
    const listed = await this.#list(random);
    if (listed === undefined) return undefined;
    const started = { from: random.below(4) === 0 ? random.pick(this.#recorder.listed) : listed, events: [] };
    this.#recorder.history.watches.push(started);
    return started;
  }
}

const cursorOf = ({ from, events }: Watch) => events.at(-1)?.revision ?? from;
