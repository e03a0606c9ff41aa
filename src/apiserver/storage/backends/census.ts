import { RecordView } from '../records/record.js';
import { Tallies, type Counter } from '../records/usage.js';
import type { ObjectRecord } from './backend.js';
import { writesOfNew, type Writes } from './writes.js';

/** Adds up all of a backend's records, a chunk at a time. It holds a tally for each folder and a number for each body. */
export class Census {
  /** Those that a record names. A damaged one counts too, since keeping a body does no harm. */
  readonly bodyIds = new Set<number>();
  readonly #tallies = new Tallies();

  get counters(): Counter[] {
    return this.#tallies.counters;
  }

  /** Gives what is stored for these records. */
  add(records: readonly ObjectRecord[]): Writes {
    const writes = writesOfNew(records);
    for (const counter of writes.counters) this.#tallies.add(counter.name, counter);
    for (const { bytes } of records) {
      const id = RecordView.of(bytes)?.reference?.id;
      if (id !== undefined) this.bodyIds.add(id);
    }
    return writes;
  }
}
