import type { StatusError } from '../../../machinery/errors/status.js';
import { samePosition, type Batch, type ChangeRecord, type Position } from '../backends/backend.js';
import { isEpoch, isJump } from '../backends/revision-jump.js';
import { revisionTooOld } from '../errors.js';
import { ChangeWindow } from '../history/change-window.js';
import { WatchHub } from '../history/watch-hub.js';
import { isKindPrefix, kindPrefixOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import { ownKey, type RecordCodec } from '../records/record-codec.js';
import type { Usage } from '../records/usage.js';
import type { Change } from '../types.js';
import { IndexCache } from './index-cache.js';
import { UNKNOWN, type ObjectCache } from './object-cache.js';
import { Searches } from './searches.js';

/** The commits that are remembered. A read that takes longer than half as many may be made again. */
const MAX_RECENT_POSITIONS = 8192;

export interface CacheOptions {
  readonly records: RecordCodec;
  readonly windowBytes: number;
  /** Called after each batch. */
  readonly onPublish: (revision: number, changes: readonly Change[]) => void;
}

export interface CacheState {
  readonly position: Position;
  readonly objects: ObjectCache;
  readonly usage: Usage;
  /** Nothing before this revision can be listed or watched. */
  readonly historyStart: number;
}

/** What is known in memory of the durable state at one position, and the latest changes that led to it. It does no I/O. */
export class Cache {
  readonly objects: ObjectCache;
  readonly usage: Usage;
  readonly index = new IndexCache();
  readonly searches: Searches;
  readonly #options: CacheOptions;
  /** Revisions by commit, oldest first. */
  readonly #recentPositions = new Map<string, number>();
  #position: Position;
  #historyStart: number;
  #window: ChangeWindow;
  #watches: WatchHub;
  #lacksKey = false;

  constructor({ position, objects, usage, historyStart }: CacheState, options: CacheOptions) {
    this.objects = objects;
    this.usage = usage;
    this.searches = new Searches(options.records);
    this.#options = options;
    this.#position = position;
    this.#recentPositions.set(position.commit, position.revision);
    this.#historyStart = historyStart;
    this.#window = new ChangeWindow(position.revision, options.windowBytes);
    this.#watches = new WatchHub(this.#window, position.revision);
  }

  get position(): Position {
    return this.#position;
  }

  /** The backend's log may start later than this, but what it holds from before belongs to another epoch. */
  get historyStart(): number {
    return this.#historyStart;
  }

  get window(): Pick<ChangeWindow, 'oldestRevision' | 'after' | 'hasSkipped'> {
    return this.#window;
  }

  get watches(): Pick<WatchHub, 'watch'> {
    return this.#watches;
  }

  /** Whether another server has written something that this one cannot decrypt. */
  get lacksKey(): boolean {
    return this.#lacksKey;
  }

  /** Call it in the same step in which the records get other keys. */
  noteNewKeys(): void {
    this.#lacksKey = false;
    this.searches.renewTerms();
  }

  /** Whether a position is this one, or a recent one that led to it. */
  hasPassed({ commit, revision }: Position): boolean {
    return this.#recentPositions.get(commit) === revision;
  }

  endWatches(failure: (revision: number) => StatusError): void {
    this.#watches.end(failure);
  }

  /** Applies the batches that continue from here. The others are known already, or belong to another history. */
  apply(batches: readonly Batch[]): void {
    for (const batch of batches) {
      if (!samePosition(batch.parent, this.#position)) continue;
      if (isJump(batch)) this.#jump(batch.position.revision);
      if (isEpoch(batch)) this.#startEpoch(batch.position.revision);
      this.publish(batch.position, this.#decoded(batch.changes));
    }
  }

  /** Shows a durable batch, all at once. */
  publish(position: Position, changes: readonly Change[]): void {
    const events = changes.filter((change) => isEvent(change, this.#position));
    for (const change of changes) {
      const { key, before, after } = change;
      this.index.follow(change);
      this.searches.follow(change);
      if (!before) this.#noteFirstOfKind(kindPrefixOf(key));
      this.usage.replace(before, after);
      this.objects.set(key, after);
    }
    this.#moveTo(position);
    this.#watches.publish(position.revision, events, this.#window.add(events));
    this.#options.onPublish(position.revision, changes);
  }

  /** All of an empty kind is in memory already. */
  #noteFirstOfKind(kindPrefix: string): void {
    const isEmpty = this.usage.under(kindPrefix).objects === 0 && isKindPrefix(kindPrefix);
    if (isEmpty && this.objects.startLoading(kindPrefix)) this.objects.finishLoading(kindPrefix, 0);
  }

  #moveTo(position: Position): void {
    this.#position = position;
    this.#recentPositions.set(position.commit, position.revision);
    if (this.#recentPositions.size <= MAX_RECENT_POSITIONS) return;
    for (const commit of [...this.#recentPositions.keys()].slice(0, MAX_RECENT_POSITIONS / 2)) {
      this.#recentPositions.delete(commit);
    }
  }

  /** One change's `before` is an earlier one's `after`, so it is decoded, and held, only if that is not at hand. */
  #decoded(changes: readonly ChangeRecord[]): Change[] {
    const { records } = this.#options;
    const written = new Map<string, Entry | undefined>();
    return changes.map(({ key, revision, before: old, after: bytes }) => {
      const known = written.get(key) ?? this.objects.get(key);
      const isKnown = old && known && known !== UNKNOWN && known.record.equals(old.bytes);
      const before = isKnown ? known : old && records.decode({ key, ...old });
      const after = bytes && records.decode({ key, revision, bytes });
      written.set(key, after);
      this.#lacksKey ||= after?.damage?.cause === 'undecryptable';
      return { key: (after ?? before)?.key ?? ownKey(key), revision, before, after };
    });
  }

  #jump(revision: number): void {
    this.#window.skip(this.#position.revision, revision);
    this.#watches.wakeAll();
  }

  #startEpoch(revision: number): void {
    this.#watches.end((held) => revisionTooOld(held, revision));
    this.#historyStart = revision;
    this.index.clear();
    this.#window = new ChangeWindow(revision, this.#options.windowBytes);
    this.#watches = new WatchHub(this.#window, revision);
  }
}

/** A change that keeps an earlier revision only rewrites a record's index terms, and no client hears of it. */
export const isEvent = ({ revision }: { revision: number }, parent: Position): boolean => revision > parent.revision;
