/** A flag that an API adds to its program. `textFlag` and its like make the usual ones. */
export interface Flag<T> {
  /** Such as `--sync-period <duration>`. */
  readonly usage: string;
  readonly meaning: string;
  /** As a user would write it. Without one, the flag must be given. */
  readonly default?: string | undefined;
  /** Its text is kept out of the help, of errors and of the log. */
  readonly isSecret?: boolean;
  /** Throws what is wrong with the text. */
  readonly parse: (text: string) => T;
}

/** Gives the value of one of the definition's flags. */
export type FlagReader = <T>(flag: Flag<T>) => T;
