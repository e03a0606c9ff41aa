import { Semaphore } from '../../../machinery/semaphore.js';
import type { Call } from '../verbs.js';

/** A write of fewer bytes never waits. The limit on requests in flight bounds the memory of those. */
export const LARGE_WRITE_BYTES = 256 * 1024;
/**
 * The bodies and stored objects of the large writes in progress. Parsed and converted, they take about ten times as
 * much. More at once would be no faster, on one thread.
 */
const MAX_WORKING_BYTES = 12 * 1024 * 1024;
/** The large bodies that are being received or worked on: one of the highest size limit, or twenty of the default. */
const MAX_UPLOADED_BYTES = 64 * 1024 * 1024;

type Writer = Pick<Call, 'user' | 'signal'>;

/** Bounds the memory of a server's large writes. Bodies are counted apart, so that a slow upload holds up no work. */
export class WriteMemory {
  readonly #uploaded = new Semaphore(MAX_UPLOADED_BYTES);
  readonly #working = new Semaphore(MAX_WORKING_BYTES);

  get hasWaitingUploads(): boolean {
    return this.#uploaded.hasWaiters;
  }

  /** Runs `work`, which reads a body of up to that size and keeps it, once there is room. */
  forUpload<T>(bytes: number, { user, signal }: Writer, work: () => Promise<T>): Promise<T> {
    return this.#uploaded.hold(bytes, signal, work, user.username);
  }

  /** Runs `work`, which parses that many bytes of body and stored object, once there is room. Calls must not nest. */
  forWork<T>(bytes: number, { user, signal }: Writer, work: () => Promise<T>): Promise<T> {
    return bytes < LARGE_WRITE_BYTES ? work() : this.#working.hold(bytes, signal, work, user.username);
  }
}
