import { ApiError } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import { conditionOf } from '../../cluster/objects.js';
import { apiServicePath, register, type ServerAddress } from '../../move/api-services.js';
import { find, remove, retrying, send, type Caller } from '../../move/calls.js';
import { movePath } from '../../move/endpoints.js';
import { moveNameOf, type Direction } from '../../move/move.js';
import { describeService } from './server-address.js';

/** For the aggregator to reach the server through a new APIService. */
const OPEN_PATIENCE_MS = 20_000;
/** How long a `crd` command waits for a server that has gone away, as it does when it restarts. */
export const OUTAGE_PATIENCE_MS = 120_000;

export interface ServerStatus {
  /** The state of each direction's move, if one is under way. */
  readonly in: unknown;
  readonly out: unknown;
  /** Of the group, in the store. */
  readonly objects: number;
  readonly setAside: number;
  /** What is left of the storage quota. */
  readonly freeBytes: number;
}

/** The command's way to the server: an APIService of its own, which also proves the Service and the CAs. */
export class Channel {
  readonly address: ServerAddress;
  readonly #caller: Caller;
  readonly #group: string;
  readonly #wasOpen: boolean;

  static async open(client: Caller['client'], group: string, address: ServerAddress): Promise<Channel> {
    const caller = { client };
    const path = apiServicePath(moveNameOf(group), 'v1');
    const channel = new Channel(caller, group, address, (await find(caller, path)) !== undefined);
    await register(caller, moveNameOf(group), 'v1', address);
    try {
      await channel.#reach();
      return channel;
    } catch (error) {
      const available = conditionOf(await find(caller, path), 'Available');
      await channel.close();
      const why = stringAt(available, 'status') === 'False' ? stringAt(available, 'message') : messageOf(error);
      const server = `the server at ${describeService(address.service)}`;
      const problem = /: 404$/.test(why) ? `${server} has no CRD of ${group}` : `cannot reach ${server}: ${why}`;
      throw new Error(problem, { cause: error });
    }
  }

  private constructor(caller: Caller, group: string, address: ServerAddress, wasOpen: boolean) {
    this.#caller = caller;
    this.#group = group;
    this.address = address;
    this.#wasOpen = wasOpen;
  }

  async status(): Promise<ServerStatus> {
    const status = await this.#get('');
    const count = (field: string) => Number(valueAt(status, [field]));
    return {
      in: valueAt(status, ['in']),
      out: valueAt(status, ['out']),
      objects: count('objects'),
      setAside: count('setAside'),
      freeBytes: count('freeBytes'),
    };
  }

  /** The server's CRDs of the group. */
  async definitions(): Promise<unknown[]> {
    return listAt(await this.#get('/definitions'), 'items');
  }

  /** The name that the server has in the cluster. */
  async account(): Promise<string> {
    return stringAt(await this.#get('/account'), 'username');
  }

  /** It is not repeated, since the server may have acted before it failed. */
  act(direction: Direction, action: string, body: object = {}): Promise<unknown> {
    return send(this.#caller, { method: 'POST', path: `${movePath(this.#group)}/${direction}/${action}`, body });
  }

  /** With `ifOwn`, one that was open already is left to the command that may be using it. */
  async close({ ifOwn = false } = {}): Promise<void> {
    if (!ifOwn || !this.#wasOpen) await remove(this.#caller, apiServicePath(moveNameOf(this.#group), 'v1'));
  }

  #reach(): Promise<unknown> {
    const startMs = performance.now();
    // An APIService that was there already goes on with its old CAs for a moment.
    const isWrongCa = (error: unknown) => messageOf(error).includes('x509:') && performance.now() - startMs > 2000;
    const get = () => send(this.#caller, { method: 'GET', path: movePath(this.#group) });
    return retrying(get, { forMs: OPEN_PATIENCE_MS, isPassing: (error) => !isWrongCa(error) });
  }

  #get(subpath: string): Promise<unknown> {
    const get = () => send(this.#caller, { method: 'GET', path: movePath(this.#group) + subpath });
    return retrying(get, { forMs: OUTAGE_PATIENCE_MS, isPassing: isOutage });
  }
}

export const isOutage = (error: unknown): boolean =>
  !(error instanceof ApiError) || error.code >= 500 || error.code === 429;
