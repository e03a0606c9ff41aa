import { parseStored } from '../../../machinery/codec/json-text.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { hasReason, qualifiedName } from '../../../machinery/errors/status.js';
import type { OwnerReference } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { Transaction } from '../../storage/types.js';
import { inBatches } from '../in-batches.js';
import { keyOf, nameIn, namespaceIn, servedKeyOf, setAsideKeyOf, setAsidePrefixOf } from '../stored/keys.js';
import { writeObjects, type WriterContext, type WriterOn } from '../stored/object-writer.js';
import { parseUnpruned } from '../stored/store-codec.js';
import { namespacedStoredKinds, storedKinds } from '../stored/stored-kinds.js';
import type { NamespaceGuard } from './namespace-guard.js';
import { lastWriteMsOf } from './namespace-record.js';

/** A strategy may refuse to let an object go before another has, or store new ones as it goes. */
const MAX_DROP_ROUNDS = 10;

/** Enough to recognise a namespace by, on one line. */
const MAX_EXAMPLES = 5;

/** Of each resource that a namespace left, so that listing is quick however many there are. */
const MAX_DATED_OBJECTS = 10_000;

/** A deleted namespace. Several may have had the same name. */
export interface FormerNamespace {
  readonly namespace: string;
  readonly uid: string;
}

export interface Holding extends FormerNamespace {
  /** How many objects, by resource. */
  readonly objects: Record<string, number>;
  /** The first few, as `PLURAL/NAME`. */
  readonly examples: string[];
  /** Undefined if no object shows a time. */
  lastWrite?: string;
}

export interface Outcome {
  readonly done: number;
  /** Each object that is still set aside, and why. */
  readonly left: readonly string[];
}

interface Held {
  readonly kind: Kind;
  readonly key: string;
  readonly uid: string | undefined;
  readonly ownerUids: readonly string[];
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
    for (const kind of namespacedStoredKinds(this.#context.resources)) {
      const folders = this.#store.foldersIn(setAsidePrefixOf(kind)).flatMap((each) => this.#store.foldersIn(each));
      for (const folder of folders.sort()) {
        const [, , uid = '', namespace = ''] = folder.split('/');
        const holding = holdings.get(`${namespace}/${uid}`) ?? { namespace, uid, objects: {}, examples: [] };
        holdings.set(`${namespace}/${uid}`, holding);
        holding.objects[qualifiedName(kind)] = this.#store.count(folder);
        await this.#describe(holding, kind, folder, signal);
      }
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
      const adoptOne = (held: Held) => (tx: Transaction, writerOn: WriterOn) => {
        const current = tx.get(held.key);
        if (current === undefined) return undefined;
        const key = servedKeyOf(current.key);
        if (tx.peek(key)) return { why: 'the namespace has another of that name' };
        writerOn(tx).checkReturning(held.kind, current);
        const object = parseUnpruned(current);
        // The garbage collector would delete an object whose owners went with the namespace.
        const owners = object.metadata.ownerReferences?.filter((owner) => this.#isServed(tx, owner, former.namespace));
        object.metadata.ownerReferences = owners?.length ? owners : undefined;
        claim(tx);
        tx.delete(current.key);
        tx.put(key, object, 'bookkeeping');
        return 'adopted' as const;
      };
      for (const generation of ownersFirst(await this.#heldOf(former, signal))) {
        await inBatches(generation, async (held) => {
          const keys = [held.key, servedKeyOf(held.key)];
          const adopting = writeObjects(this.#store, this.#context, { signal, keys }, adoptOne(held));
          const outcome = await adopting.catch((error: unknown) => {
            if (hasReason(error, 'StorageReadError') || hasReason(error, 'Forbidden')) return { why: messageOf(error) };
            throw error;
          });
          if (outcome === 'adopted') done++;
          else if (outcome) left.push(`${titleOf(held)}: ${outcome.why}`);
        });
      }
      return { done, left };
    });
  }

  /** Removes the objects, finalizers or not. Each kind's `commit` runs, and so gives back what the object held. */
  async drop(former: FormerNamespace, signal: AbortSignal): Promise<Outcome> {
    await this.#store.refresh(signal);
    const before = (await this.#heldOf(former, signal)).length;
    let left: string[] = [];
    for (let round = 0; round < MAX_DROP_ROUNDS; round++) {
      left = [];
      await inBatches(await this.#heldOf(former, signal), (held) => {
        const dropping = writeObjects(this.#store, this.#context, { signal, keys: [held.key] }, (tx, writerOn) => {
          const entry = tx.peek(held.key);
          // Nothing can tell what a damaged one holds.
          if (entry?.damage) tx.delete(held.key);
          else if (entry) writerOn(within(former, tx)).remove(held.kind, servedKeyOf(held.key));
        });
        return dropping.catch((error: unknown) => left.push(`${titleOf(held)}: ${messageOf(error)}`));
      });
    }
    return { done: before - left.length, left };
  }

  async #describe(holding: Holding, kind: Kind, prefix: string, signal: AbortSignal): Promise<void> {
    let [seen, lastMs] = [0, Date.parse(holding.lastWrite ?? '') || 0];
    for await (const { entries } of this.#store.snapshot().scan({ range: { prefix }, signal })) {
      for (const entry of entries) {
        if (holding.examples.length < MAX_EXAMPLES) holding.examples.push(`${kind.plural}/${nameIn(entry.key)}`);
        if (!entry.damage) lastMs = Math.max(lastMs, lastWriteMsOf(parseStored(entry.head.bytes).metadata));
      }
      if ((seen += entries.length) >= MAX_DATED_OBJECTS) break;
    }
    if (lastMs > 0) holding.lastWrite = new Date(lastMs).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  #isServed(tx: Transaction, owner: OwnerReference, namespace: string): boolean {
    return storedKinds(this.#context.resources).some((kind) => {
      const found = kind.name === owner.kind ? tx.peek(keyOf(kind, namespace, owner.name))?.head : undefined;
      return found !== undefined && parseStored(found.bytes).metadata.uid === owner.uid;
    });
  }

  /** It holds a few hundred bytes for each, since owners must be known before their dependents. */
  async #heldOf({ uid, namespace }: FormerNamespace, signal: AbortSignal): Promise<Held[]> {
    const snapshot = this.#store.snapshot();
    const held: Held[] = [];
    for (const kind of namespacedStoredKinds(this.#context.resources)) {
      const range = { prefix: `${setAsidePrefixOf(kind)}${uid}/${namespace}/` };
      for await (const { entries } of snapshot.scan({ range, signal })) {
        for (const entry of entries) {
          const metadata = entry.damage ? {} : parseStored(entry.head.bytes).metadata;
          const ownerUids = metadata.ownerReferences?.map((owner) => owner.uid) ?? [];
          held.push({ kind, key: entry.key, uid: metadata.uid, ownerUids });
        }
      }
    }
    return held;
  }
}

const titleOf = ({ kind, key }: Held): string => `${qualifiedName(kind)} ${JSON.stringify(nameIn(key))}`;

/** Shows a `commit` the deleted namespace's objects under their old names, and never those of the name's new holder. */
function within({ namespace, uid }: FormerNamespace, tx: Transaction): Transaction {
  const moved = (key: string) => (namespaceIn(key) === namespace ? setAsideKeyOf(key, uid) : key);
  return {
    peek: (key) => tx.peek(moved(key)),
    get: (key) => tx.get(moved(key)),
    count: (prefix) => tx.count(moved(prefix)),
    find: (search) => tx.find({ ...search, prefix: moved(search.prefix) }),
    put: (key, object, purpose) => tx.put(moved(key), object, purpose),
    delete: (key) => tx.delete(moved(key)),
  };
}

/** In generations, each after its owners. Objects that own each other in a circle come last. */
function* ownersFirst(all: readonly Held[]): Iterable<Held[]> {
  let waiting = all;
  while (waiting.length > 0) {
    const uids = new Set(waiting.map(({ uid }) => uid));
    const free = waiting.filter(({ ownerUids }) => !ownerUids.some((uid) => uids.has(uid)));
    const generation = new Set(free.length > 0 ? free : waiting);
    yield [...generation];
    waiting = waiting.filter((each) => !generation.has(each));
  }
}
