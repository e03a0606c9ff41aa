import { parseStored } from '../../../machinery/codec/json-text.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import type { OwnerReference } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject, Transaction } from '../../storage/types.js';
import { inBatches } from '../in-batches.js';
import { keyOf, nameIn, namespaceIn, servedKeyOf, setAsideKeyOf, setAsidePrefixOf } from '../stored/keys.js';
import { ObjectWriter, type WriterContext } from '../stored/object-writer.js';
import { namespacedStoredKinds, storedKinds } from '../stored/stored-kinds.js';
import type { NamespaceGuard } from './namespace-guard.js';

/** A strategy may refuse to let an object go before another has, or store new ones as it goes. */
const MAX_DROP_ROUNDS = 10;

/** A deleted namespace. Several may have had the same name. */
export interface FormerNamespace {
  readonly namespace: string;
  readonly uid: string;
}

export interface Holding extends FormerNamespace {
  /** How many objects, by resource. */
  readonly objects: Record<string, number>;
}

export interface Outcome {
  readonly done: number;
  /** Each object that is still set aside, and why. */
  readonly left: readonly string[];
}

interface Held {
  readonly kind: Kind;
  readonly stored: StoredObject;
}

/** The objects that the NamespaceGuard has set aside, and the two ways out for them. */
export class SetAsideObjects {
  readonly #store: Store;
  readonly #guard: NamespaceGuard;
  readonly #context: WriterContext;

  constructor(store: Store, guard: NamespaceGuard, context: WriterContext) {
    this.#store = store;
    this.#guard = guard;
    this.#context = context;
  }

  async list(signal: AbortSignal): Promise<Holding[]> {
    await this.#store.refresh(signal);
    const holdings = new Map<string, Holding>();
    for (const { kind, stored } of this.#held('')) {
      const [, , uid = '', namespace = ''] = stored.key.split('/');
      const holding = holdings.get(`${namespace}/${uid}`) ?? { namespace, uid, objects: {} };
      holdings.set(`${namespace}/${uid}`, holding);
      holding.objects[qualifiedName(kind)] = (holding.objects[qualifiedName(kind)] ?? 0) + 1;
    }
    return [...holdings.values()];
  }

  /**
   * Serves the objects in the namespace that has the name now. No `commit` runs, since none ran when they were set
   * aside: they still hold what they held.
   */
  async adopt(former: FormerNamespace, requestSignal: AbortSignal): Promise<Outcome> {
    const claim = await this.#guard.claim(former.namespace, requestSignal);
    return this.#guard.exclusively(former.namespace, async (signal) => {
      await this.#store.refresh(signal);
      const left: string[] = [];
      let done = 0;
      const adoptOne = (held: Held) => (tx: Transaction) => {
        const current = tx.get(held.stored.key);
        if (current === undefined) return;
        const key = servedKeyOf(current.key);
        if (tx.get(key)) return void left.push(`${titleOf(held)}: the namespace has another of that name`);
        const object = parseStored(current.bytes);
        // The garbage collector would delete an object whose owners went with the namespace.
        const owners = object.metadata.ownerReferences?.filter((owner) => this.#isServed(tx, owner, former.namespace));
        object.metadata.ownerReferences = owners?.length ? owners : undefined;
        claim(tx);
        tx.delete(current.key);
        tx.put(key, object, 'bookkeeping');
        done++;
      };
      for (const generation of ownersFirst(this.#heldOf(former))) {
        await inBatches(generation, (held) => this.#store.transact(adoptOne(held), { signal }));
      }
      return { done, left };
    });
  }

  /** Removes the objects, finalizers or not. Each kind's `commit` runs, and so gives back what the object held. */
  async drop(former: FormerNamespace, signal: AbortSignal): Promise<Outcome> {
    await this.#store.refresh(signal);
    const before = this.#heldOf(former).length;
    let left: string[] = [];
    for (let round = 0; round < MAX_DROP_ROUNDS; round++) {
      left = [];
      await inBatches(this.#heldOf(former), (held) => {
        const dropOne = (tx: Transaction) => {
          if (tx.get(held.stored.key) === undefined) return;
          new ObjectWriter(within(former, tx), this.#context).remove(held.kind, servedKeyOf(held.stored.key));
        };
        return this.#store
          .transact(dropOne, { signal })
          .catch((error: unknown) => left.push(`${titleOf(held)}: ${messageOf(error)}`));
      });
    }
    return { done: before - left.length, left };
  }

  #isServed(tx: Transaction, owner: OwnerReference, namespace: string): boolean {
    return storedKinds(this.#context.resources).some((kind) => {
      const found = kind.name === owner.kind ? tx.get(keyOf(kind, namespace, owner.name)) : undefined;
      return found !== undefined && parseStored(found.bytes).metadata.uid === owner.uid;
    });
  }

  #heldOf({ uid, namespace }: FormerNamespace): Held[] {
    return this.#held(`${uid}/${namespace}/`);
  }

  #held(below: string): Held[] {
    const snapshot = this.#store.snapshot();
    return namespacedStoredKinds(this.#context.resources).flatMap((kind) =>
      [...snapshot.scan({ prefix: setAsidePrefixOf(kind) + below })].flat().map((stored) => ({ kind, stored })),
    );
  }
}

const titleOf = ({ kind, stored }: Held): string => `${qualifiedName(kind)} ${JSON.stringify(nameIn(stored.key))}`;

/** Shows a `commit` the deleted namespace's objects under their old names, and never those of the name's new holder. */
function within({ namespace, uid }: FormerNamespace, tx: Transaction): Transaction {
  const moved = (key: string) => (namespaceIn(key) === namespace ? setAsideKeyOf(key, uid) : key);
  return {
    get: (key) => tx.get(moved(key)),
    count: (prefix) => tx.count(moved(prefix)),
    put: (key, object, purpose) => tx.put(moved(key), object, purpose),
    delete: (key) => tx.delete(moved(key)),
  };
}

/** In generations, each after its owners. Objects that own each other in a circle come last. */
function* ownersFirst(all: readonly Held[]): Iterable<Held[]> {
  let waiting = all.map((held) => {
    const { uid, ownerReferences = [] } = parseStored(held.stored.bytes).metadata;
    return { held, uid, ownerReferences };
  });
  while (waiting.length > 0) {
    const uids = new Set(waiting.map(({ uid }) => uid));
    const free = waiting.filter(({ ownerReferences }) => !ownerReferences.some(({ uid }) => uids.has(uid)));
    const generation = new Set(free.length > 0 ? free : waiting);
    yield Array.from(generation, ({ held }) => held);
    waiting = waiting.filter((each) => !generation.has(each));
  }
}
