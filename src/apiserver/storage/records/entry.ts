import { unreadable } from '../errors.js';
import { RecordView } from './record.js';

/** What an entry or a change costs in memory besides its bytes: its objects, its key and its buffers' bookkeeping. */
export const ENTRY_OVERHEAD_BYTES = 512;
/** More labels than this are parsed each time. Kept, they would take many times the memory that the entry counts for. */
const MAX_KEPT_LABELS = 32;

export type Labels = Readonly<Record<string, string>>;

/** One state of one object. It never changes, so its identity can key a cache. */
export interface StoredObject {
  /** `GROUP/PLURAL/NAMESPACE/NAME`, or `GROUP/PLURAL/NAME` for a cluster-scoped kind. */
  readonly key: string;
  /** The revision that wrote this state. */
  readonly revision: number;
  /** The object as it is served in its storage version, resourceVersion included. */
  readonly bytes: Buffer;
  /** The backend holds it under an old key, or in an old form. Writing it again is a change, though no client sees one. */
  readonly isOutdated: boolean;
  /** The next read is likely to give another copy, so a cache would keep this one in vain. */
  readonly isTransient: boolean;
  /** The JSON as it is stored. Set only if that has fields which today's types lack, and `bytes` leaves out. */
  readonly unpruned?: () => Buffer;
}

/** Why an object cannot be served. */
export interface Damage {
  readonly cause: 'corrupt' | 'undecryptable' | 'undecodable';
  readonly message: string;
}

/** A small object is read whole. Of a large one only the head is, which is JSON with its metadata. */
export type Content =
  | { readonly kind: 'whole'; readonly json: StoredObject }
  | { readonly kind: 'head'; readonly json: StoredObject; readonly plainLength: number }
  | { readonly kind: 'damaged'; readonly damage: Damage };

/** One state of one object, as far as its record tells. `Store.load` gives the object itself. */
export class Entry {
  readonly key: string;
  readonly revision: number;
  /** As the backend holds it, less a body that is kept apart. */
  readonly record: Buffer;
  readonly content: Content;
  #labels: Labels | ((json: Buffer) => Labels | undefined) | undefined;

  /** `labels` may be a function that finds them, which is then called when they are first needed. */
  constructor(
    { key, revision, bytes }: { key: string; revision: number; bytes: Buffer },
    content: Content,
    labels?: Labels | ((json: Buffer) => Labels | undefined),
  ) {
    this.key = key;
    this.revision = revision;
    this.record = bytes;
    this.content = content;
    this.#labels = labels;
  }

  /** The object, if there is no need to load it. */
  get object(): StoredObject | undefined {
    return this.content.kind === 'whole' ? this.content.json : undefined;
  }

  get damage(): Damage | undefined {
    return this.content.kind === 'damaged' ? this.content.damage : undefined;
  }

  /** JSON that has the object's metadata, and perhaps no more. Throws 500 if the object is damaged. */
  get head(): StoredObject {
    if (this.content.kind === 'damaged') throw unreadable(this.key, this.content.damage.message);
    return this.content.json;
  }

  /** Throws 500 if the object is damaged, since it might match any selector. */
  get labels(): Labels | undefined {
    const { head } = this;
    if (typeof this.#labels !== 'function') return this.#labels;
    const labels = this.#labels(head.bytes);
    if (areFew(labels)) this.#labels = labels;
    return labels;
  }

  /** Of the whole object's JSON. */
  get length(): number {
    const { content } = this;
    if (content.kind === 'damaged') return this.record.length;
    return content.json.bytes.length + (content.kind === 'head' ? content.plainLength - 1 : 0);
  }

  get memoryBytes(): number {
    const json = this.content.kind === 'damaged' ? undefined : this.content.json.bytes;
    return ENTRY_OVERHEAD_BYTES + this.record.length + (json && json.buffer !== this.record.buffer ? json.length : 0);
  }
}

export const areFew = (labels: Labels | undefined): boolean => Object.keys(labels ?? {}).length <= MAX_KEPT_LABELS;

/** A creation has no `before`, and a deletion no `after`. */
export interface Change {
  readonly key: string;
  readonly revision: number;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
}

export const memoryOfChange = ({ before, after }: Change): number =>
  ENTRY_OVERHEAD_BYTES + bytesOf(before) + bytesOf(after);

const bytesOf = (entry: Entry | undefined): number => (entry ? entry.memoryBytes - ENTRY_OVERHEAD_BYTES : 0);

/** What a change takes in the backend until it is compacted: its part of the log, and the body that it replaced. */
export function historyBytesOf({ before, after }: Change): number {
  const [old, next] = [before, after].map((entry) => entry && RecordView.of(entry.record)?.reference);
  const replacedBytes = old && old.id !== next?.id ? old.storedLength : 0;
  return ENTRY_OVERHEAD_BYTES + (before?.record.length ?? 0) + (after?.record.length ?? 0) + replacedBytes;
}
