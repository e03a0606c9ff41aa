import { randomUUID } from 'node:crypto';
import { listAt, stringAt, stringsAt } from '../../../../client/fields.js';
import { valueAt } from '../../../../machinery/json.js';
import { retrying } from '../../../move/calls.js';
import type { Head } from '../../../move/out/actions.js';
import { isOutage, type Channel } from '../channel.js';
import { asCustomObject, type CustomObject } from './copy-of.js';

/** For one step of a move out, while the server or the cluster fails. */
export const STEP_PATIENCE_MS = 30_000;

/** The parts of `GROUP/PLURAL/[NAMESPACE/]NAME`. */
export function parseKey(key: string): { plural: string; namespace: string; name: string } {
  const [, plural = '', ...rest] = key.split('/');
  const name = rest.pop() ?? '';
  return { plural, namespace: rest[0] ?? '', name };
}

export const keyOf = (group: string, plural: string, object: unknown): string =>
  [group, plural, stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')]
    .filter(Boolean)
    .join('/');

/** As in `widgets default/first`. */
export const titleOf = (key: string): string => key.slice(key.indexOf('/') + 1).replace('/', ' ');

/** The group's objects on the server. They can be listed after the switch too. */
export class Originals {
  readonly plurals: readonly string[];
  readonly #channel: Channel;
  readonly #run = randomUUID();

  constructor(channel: Channel, plurals: readonly string[]) {
    this.#channel = channel;
    this.plurals = plurals;
  }

  /** `start` takes the move over from any other command, whose later requests are refused. */
  act(action: 'start' | 'pause' | 'switch' | 'finish' | 'abandon', body: object = {}): Promise<unknown> {
    return this.#channel.act('out', action, { ...body, run: this.#run });
  }

  async list(): Promise<Head[]> {
    const heads: Head[] = [];
    for (const plural of this.plurals) {
      for (let afterKey: string | undefined = ''; afterKey !== undefined;) {
        const page: Head[] = listAt(await this.#ask('list', { plural, afterKey }), 'heads').map(headIn);
        heads.push(...page);
        afterKey = page.at(-1)?.key;
      }
    }
    return heads;
  }

  async read(key: string): Promise<CustomObject | undefined> {
    const object = await this.#ask('read', { key });
    return valueAt(object, ['metadata']) === undefined ? undefined : asCustomObject(object);
  }

  /** The size that an object would have in etcd. It is at most six times that in its head. */
  async measure(key: string): Promise<number> {
    return Number(valueAt(await this.#ask('measure', { key }), ['bytes']));
  }

  /** The objects that were written or deleted after a revision, and the revision to ask from next. */
  async changes(afterRevision?: number): Promise<{ keys: string[]; revision: number }> {
    const answer = await this.#ask('changes', { afterRevision });
    const keys = stringsAt(answer, 'keys').filter((key) => this.plurals.includes(parseKey(key).plural));
    return { keys, revision: Number(valueAt(answer, ['revision'])) };
  }

  #ask(action: string, body: object): Promise<unknown> {
    const ask = () => this.#channel.act('out', action, { ...body, run: this.#run });
    return retrying(ask, { forMs: STEP_PATIENCE_MS, isPassing: isOutage });
  }
}

const headIn = (head: unknown): Head => ({
  key: stringAt(head, 'key'),
  revision: Number(valueAt(head, ['revision'])),
  uid: stringAt(head, 'uid'),
  bytes: Number(valueAt(head, ['bytes'])),
  damage: stringAt(head, 'damage'),
});
