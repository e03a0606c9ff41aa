/** A flag that an API adds to its program. */
export interface Flag<T> {
  /** Such as `--sync-period <duration>`. */
  readonly usage: string;
  readonly meaning: string;
  /** As a user would write it. */
  readonly default: string;
  /** Throws what is wrong with the text. */
  readonly parse: (text: string) => T;
}
