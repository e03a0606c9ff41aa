import { isWrite, type History, type Outcome, type Page, type Request, type Selection } from '../checker/history.js';
import { PREFIXES } from './kinds.js';
import type { Server } from './server.js';
import { PATIENCE_MS } from './until.js';
import { fetchPage, send, watch } from './wire.js';

/** Makes requests, and writes down when each began and ended, and how. */
export class Recorder {
  readonly history: History = {
    start: 0,
    stock: { items: [], portions: 0 },
    log: [],
    operations: [],
    watches: [],
    undone: [],
    reindexed: [],
    inspections: [],
  };
  /** The revision of each whole list. */
  readonly listed: number[] = [];
  readonly #writes = new Map<Server, { acknowledged: number; failed: number }>();
  /** How far the log of each kind has been read. */
  readonly #logEnds = new Map<string, number>();
  #clock = 0;

  tick() {
    return ++this.#clock;
  }

  /** A write has failed if its outcome is unknown or the store was unavailable. */
  writesThrough(server: Server) {
    if (!this.#writes.has(server)) this.#writes.set(server, { acknowledged: 0, failed: 0 });
    return this.#writes.get(server);
  }

  /** With no connection nothing is sent or recorded, and there is no outcome. */
  async perform(server: Server, request: Request): Promise<Outcome | undefined> {
    const connection = await server.connection();
    if (!connection) return undefined;
    const invoked = this.tick();
    const outcome = await send(connection, request);
    this.history.operations.push({ server: server.name, request, outcome, invoked, completed: this.tick() });
    if (isWrite(request) && outcome.kind === 'ok') this.writesThrough(server).acknowledged++;
    if (isWrite(request) && hasFailed(outcome)) this.writesThrough(server).failed++;
    return outcome;
  }

  /** Asks `nextServer` where to get each page. Gives the list's revision, if it got them all. */
  async list(
    nextServer: () => Server,
    { limit = 0, ...selection }: Selection & { limit?: number } = { prefix: 'toppings/' },
  ): Promise<number | undefined> {
    const pages: Page[] = [];
    const names = [];
    const invoked = this.tick();
    let completed, outcome: Outcome, token;
    while (!outcome) {
      const server = nextServer();
      const connection = await server.connection();
      if (!connection) return undefined;
      const reply = await fetchPage(connection, selection, limit, token);
      completed ??= this.tick();
      names.push(server.name);
      pages.push(reply.page);
      token = reply.next;
      if (!token) outcome = reply.outcome ?? { kind: 'ok', pages };
    }
    this.history.operations.push({
      server: names.join(),
      request: { verb: 'list', ...selection },
      outcome,
      invoked,
      completed,
    });
    if (outcome.kind !== 'ok') return undefined;
    this.listed.push(pages[0].revision);
    return pages[0].revision;
  }

  /** Extends the log to the present. A server that has just started tells what storage kept. */
  async readLog(server: Server, timeoutSeconds: number) {
    const head = await this.list(() => server);
    if (head === undefined) return false;
    const areRead = await Promise.all(PREFIXES.map((prefix) => this.#readLogOf(prefix, head, server, timeoutSeconds)));
    this.history.log.sort((a, b) => a.revision - b.revision);
    return areRead.every(Boolean);
  }

  /** For a stretch in which nobody wrote. */
  skipLogTo(revision: number) {
    for (const prefix of PREFIXES) this.#logEnds.set(prefix, revision);
  }

  async #readLogOf(prefix: string, head: number, server: Server, timeoutSeconds: number) {
    const from = this.#logEnds.get(prefix);
    // No event need bear the head's revision. The bookmark that ends the watch does.
    const query = `&allowWatchBookmarks=true&timeoutSeconds=${timeoutSeconds}`;
    for await (const change of watch(
      await server.connection(),
      prefix,
      from,
      AbortSignal.timeout(PATIENCE_MS),
      query,
    )) {
      if (change === 'expired') throw new Error(`the log after ${from} is gone; the store is at ${head}`);
      if (change.type !== 'BOOKMARK' && change.revision <= head) this.history.log.push(change);
      this.#logEnds.set(prefix, Math.min(change.revision, head));
      if (change.revision >= head) return true;
    }
    return false;
  }
}

export const hasFailed = (outcome: Outcome | undefined) =>
  !outcome || outcome.kind === 'unknown' || (outcome.kind === 'refused' && outcome.reason === 'Unavailable');
