import { randomUUID } from 'node:crypto';
import type { Backend, ObjectRecord, Position } from './backend.js';

/** A backend that the `store` commands and the split-brain guard can work on as well. */
export interface MaintainedBackend extends Backend {
  /**
   * Fills a backend that holds no objects, all or nothing, also if the process dies or `chunks` throws. Its log then
   * starts afresh at the position that `positionAfter` gives, which is asked once the last chunk has been taken.
   * Rejects, and changes nothing, if the backend holds any object.
   */
  fill(chunks: AsyncIterable<readonly ObjectRecord[]>, positionAfter: (head: Position) => Position): Promise<void>;
  /**
   * Marks the backend as replaced by another, if its head is still at `head`; otherwise rejects. From then on every
   * call fails with `note`, on servers that are running too, and so does opening it. Its data stays.
   */
  retire(head: Position, note: string): Promise<void>;
  /** Made with the backend, by `newIdentity`. Only `setIdentity` changes it. */
  identity(): Promise<StoreIdentity>;
  /** Resolves when that is durable. The head stays where it is. */
  setIdentity(identity: StoreIdentity): Promise<void>;
  /**
   * For a backend with a reader: rebuilds the counters and the index from the records, and drops the bodies that nothing
   * refers to. Appends wait while it changes anything. The head stays where it is.
   */
  recount?(): Promise<void>;
}

/** Opens a backend. `location` is what follows the colon in the storage URL. */
export type BackendOpener = (location: string, options: OpenOptions) => Promise<MaintainedBackend>;

/** How to open a backend. */
export interface OpenOptions {
  /** With false, a backend that does not exist yet is refused instead of made. True by default. */
  readonly create?: boolean;
  /** Opens a retired backend all the same, for reading what it holds. */
  readonly evenIfRetired?: boolean;
  /**
   * With false, a store in an older format stays as it is. It then has no reader, and can be read and retired but takes
   * no other write. Nor does a PostgreSQL clone get its epoch, so that a command can read
   * without writing. True by default.
   */
  readonly upgrade?: boolean;
  /** Set by a server: hold disk space back, so that objects can be deleted when the disk is full. */
  readonly keepReserve?: boolean;
  /** Holds a database's password, in place of the URL. It is read for each new connection. */
  readonly passwordFile?: string | undefined;
}

/** Tells a backend from every other and, by `turn` and `run`, from copies of its files. See docs/storage.md. */
export interface StoreIdentity {
  readonly id: string;
  /** A counter that the server increments while it uses the backend, so an older copy has a lower one. */
  readonly turn: number;
  /** Random, and names the process that last incremented `turn`: two copies may have counted to the same number. */
  readonly run: string;
}

export const newIdentity = (): StoreIdentity => ({ id: randomUUID(), turn: 0, run: randomUUID() });
