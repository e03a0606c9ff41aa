import { ApiError } from '../../../../client/api-error.js';
import type { Call } from '../../../../client/cluster-client.js';
import { stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { FIELD_MANAGER, retrying, send } from '../../../move/calls.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { objectsAt } from '../../../store-identity/dependents.js';
import { isOutage } from '../channel.js';
import type { Session } from '../session.js';
import { asCustomObject, copyOf, correction, firstDifference, type CustomObject } from './copy-of.js';
import { inParallel } from '../in-parallel.js';
import { keyOf, parseKey, STEP_PATIENCE_MS, titleOf, type Originals } from './originals.js';

/** To make one copy right. Five do for an object that has replaced another, and is being deleted. */
const MAX_WRITES_PER_COPY = 8;

/** Trying again does not help. */
class CopyFailure extends Error {}

/** The resourceVersions at which a copy was compared with its original, and found right. */
interface Match {
  readonly original: string;
  readonly copy: string;
}

/** The group's objects in etcd before the switch, which only the spare version reaches. */
export class Copies {
  readonly #session: Session;
  readonly #originals: Originals;
  /** By key, for each copy that is known to exist. */
  readonly #matches = new Map<string, Match | undefined>();
  #copiedUntil = '';

  constructor(session: Session, originals: Originals) {
    this.#session = session;
    this.#originals = originals;
  }

  /** When the latest was created. */
  get copiedUntil(): string {
    return this.#copiedUntil;
  }

  /** The resourceVersion of each, by key. */
  async list(): Promise<Map<string, string>> {
    const { client, group } = this.#session;
    const versions = new Map<string, string>();
    for (const plural of this.#originals.plurals) {
      for await (const copy of objectsAt(client, `/apis/${group}/${SPARE_VERSION}/${plural}`)) {
        versions.set(keyOf(group, plural, copy), stringAt(copy, 'metadata', 'resourceVersion'));
      }
    }
    return versions;
  }

  /** Goes through both sides, and gives the keys at which the two are not known to be equal. */
  async unmatched(): Promise<string[]> {
    const copies = await this.list();
    for (const key of copies.keys()) if (!this.#matches.has(key)) this.#matches.set(key, undefined);
    const keys = new Set(copies.keys());
    for (const { key, revision } of await this.#originals.list()) {
      const match = this.#matches.get(key);
      if (match?.original === String(revision) && match.copy === copies.get(key)) keys.delete(key);
      else keys.add(key);
    }
    return [...keys];
  }

  /** Makes etcd hold what the server has at these keys. */
  update(keys: readonly string[], report?: (objects: number) => void): Promise<void> {
    return this.#each(keys, 'copy', report, async (key) => {
      const original = await this.#originals.read(key);
      await (original ? this.#match(key, original) : this.#remove(key));
    });
  }

  async clear(report: (objects: number) => void): Promise<void> {
    await this.#each([...(await this.list()).keys()], 'delete the copy of', report, async (key) => {
      // This is refused if another command has taken the move over, and needs the copy.
      await this.#originals.changes();
      await this.#remove(key);
    });
  }

  #each(
    keys: readonly string[],
    verb: string,
    report: ((objects: number) => void) | undefined,
    work: (key: string) => Promise<void>,
  ): Promise<void> {
    const isPassing = (error: unknown) => !(error instanceof CopyFailure) && isOutage(error);
    let done = 0;
    return inParallel(keys, async (key) => {
      await retrying(() => work(key), { forMs: STEP_PATIENCE_MS, isPassing }).catch((error: unknown) => {
        throw new Error(`cannot ${verb} ${titleOf(key)}: ${messageOf(error)}`, { cause: error });
      });
      report?.(++done);
    });
  }

  /** kube-apiserver answers a write with what it has stored, so each answer is compared. */
  async #match(key: string, original: CustomObject): Promise<void> {
    let copy = this.#matches.has(key) ? await this.#call(key, 'GET') : undefined;
    this.#matches.set(key, undefined);
    for (let writes = 0; !copy || !isRight(original, copy); writes++) {
      if (writes === MAX_WRITES_PER_COPY) {
        const field = copy && firstDifference(original, copy);
        throw new CopyFailure(`the cluster does not keep ${field ?? 'it'} as it is; see its CRD and mutating policies`);
      }
      copy = await this.#improve(key, original, copy);
    }
    const { resourceVersion = '', creationTimestamp = '' } = copy.metadata;
    this.#matches.set(key, { original: original.metadata.resourceVersion ?? '', copy: resourceVersion });
    if (creationTimestamp > this.#copiedUntil) this.#copiedUntil = creationTimestamp;
  }

  /** A create makes the move the manager of every field, so an update always follows it. */
  async #improve(key: string, original: CustomObject, copy: CustomObject | undefined) {
    if (!copy) return this.#call(key, 'POST', copyOf(original, `${this.#session.group}/${SPARE_VERSION}`, 1));
    const { finalizers = [] } = original.metadata;
    const isOfAnother = !isDeleting(original) || finalizers.some((name) => !copy.metadata.finalizers?.includes(name));
    if (isDeleting(copy) && isOfAnother) return this.#remove(key);
    if (firstDifference(original, copy) !== undefined) return this.#call(key, 'PUT', correction(original, copy));
    return this.#call(key, 'DELETE').then(() => this.#call(key, 'GET'));
  }

  /** The finalizers are the original's, and no controller sees the copy. */
  async #remove(key: string): Promise<undefined> {
    if (await this.#call(key, 'PATCH', { metadata: { finalizers: null } })) await this.#call(key, 'DELETE');
  }

  /** Undefined if there is no such object, and after a deletion. */
  async #call(key: string, method: Call['method'], body?: object): Promise<CustomObject | undefined> {
    const { plural, namespace, name } = parseKey(key);
    const collection = `/apis/${this.#session.group}/${SPARE_VERSION}${namespace && `/namespaces/${namespace}`}/${plural}`;
    const path = method === 'POST' ? collection : `${collection}/${name}`;
    try {
      const answer = await send(this.#session, { method, path, body, query: { fieldManager: FIELD_MANAGER } });
      return method === 'DELETE' ? undefined : asCustomObject(answer);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 404) throw error;
      if (error.details.kind === plural) return undefined;
      throw error.details.kind ? error : new CopyFailure(`its CRD has lost the version ${SPARE_VERSION}`);
    }
  }
}

const isDeleting = ({ metadata }: CustomObject): boolean => metadata.deletionTimestamp !== undefined;

const isRight = (original: CustomObject, copy: CustomObject): boolean =>
  isDeleting(original) === isDeleting(copy) && firstDifference(original, copy) === undefined;
