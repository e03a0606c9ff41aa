import type { Recorder } from './recorder.js';
import type { Server } from './server.js';
import { until } from './until.js';

/** Enough to show that a server is at work, and to put changes between one fault and the next. */
const WRITES_OF_PROGRESS = 50;

/** What a fault has to hand: the servers, and ways to tell what became of the clients' writes. */
export class Trial {
  readonly servers: Server[];
  readonly recorder: Recorder;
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
    return () => count() > before;
  }

  async untilEachCommits(servers: Server[]) {
    const count = (server: Server) => this.recorder.writesThrough(server).acknowledged;
    const goals = servers.map((server) => count(server) + WRITES_OF_PROGRESS);
    for (const [index, server] of servers.entries()) {
      await this.until(`${server.name} commits writes`, () => count(server) >= goals[index]);
    }
  }

  othersThan(victim: Server) {
    return this.servers.filter((server) => server !== victim);
  }
}
