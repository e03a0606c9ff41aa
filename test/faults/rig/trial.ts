import type { Clients } from './clients.js';
import type { Recorder } from './recorder.js';
import type { Server } from './server.js';
import { PREFIXES } from './kinds.js';
import { until } from './until.js';

/** Enough to show that a server is at work, and to put changes between one fault and the next. */
const WRITES_OF_PROGRESS = 20;

/** What a fault has to hand: the servers, and ways to tell what became of the clients' writes. */
export class Trial {
  readonly servers: Server[];
  readonly recorder: Recorder;
  clients: Clients;
  readonly #failed = new AbortController();

  constructor(servers: Server[], recorder: Recorder) {
    this.servers = servers;
    this.recorder = recorder;
  }

  /** Aborted by the first thing that goes wrong in the background, which ends every wait. */
  get signal() {
    return this.#failed.signal;
  }

  readonly fail = (error: Error) => this.#failed.abort(error);

  start(server: Server) {
    return server.start(this.fail);
  }

  until(what: string, holds: () => boolean | Promise<boolean>) {
    return until(what, holds, this.signal);
  }

  /** Gives a function that tells whether a write through one of these servers has failed since this call. */
  noteFailures(servers: Server[]) {
    const count = () => servers.reduce((sum, server) => sum + this.recorder.writesThrough(server).failed, 0);
    const before = count();
    this.clients.hurry(servers);
    return () => {
      if (count() === before) this.clients.hurry(servers);
      return count() > before;
    };
  }

  async untilEachCommits(servers: Server[]) {
    const count = (server: Server) => this.recorder.writesThrough(server).acknowledged;
    const goals = servers.map((server) => count(server) + WRITES_OF_PROGRESS);
    const untilCommits = (server: Server, index: number) =>
      this.until(`${server.name} commits writes`, () => {
        this.clients.hurry([server]);
        return count(server) >= goals[index];
      });
    await Promise.all(servers.map(untilCommits));
  }

  /** The store's revision. The lists of all kinds go into the history, so each object is checked. */
  async listAll() {
    let revision;
    for (const prefix of PREFIXES) {
      const list = async () => (revision = await this.recorder.list(() => this.servers[0], { prefix })) !== undefined;
      await this.until(`${prefix} is listed`, list);
    }
    return revision as number;
  }

  readLog() {
    // A busy machine may get nowhere in a second, so each try has twice as long as the last.
    let tries = 0;
    // A log that is gone does not come back, so that is not tried again.
    const isRead = () =>
      this.recorder.readLog(this.servers[0], 2 ** tries++).catch((error) => (this.fail(error), false));
    return this.until('the log has been read back', isRead);
  }

  /** For work that costs the store its log. Gives the store's revision after it. */
  acrossLostLog(work: () => Promise<unknown>) {
    return this.clients.whilePaused(async () => {
      await this.readLog();
      await work();
      const revision = await this.listAll();
      this.recorder.skipLogTo(revision);
      return revision;
    });
  }

  othersThan(victim: Server) {
    return this.servers.filter((server) => server !== victim);
  }
}
