/** Takes one line for a person who is waiting. */
export type Progress = (line: string) => void;

/** Somewhere that a program can be installed from. */
export interface Source {
  /** For messages: "Installing …". */
  readonly title: string;
  /** The name of its entry in the cache. */
  readonly key: string;
  /** Where `install` leaves the programs, below its folder. */
  readonly binDir: string;
  /** Why it cannot be used on this machine, if it cannot. */
  readonly obstacle?: string;
  /** `report` replaces the detail shown with the next line of progress. */
  install(dir: string, report: (detail: string) => void): Promise<void>;
}

export const PLATFORM = `${process.platform}-${process.arch}`;

/** Time for a few hundred megabytes over a slow line. */
export const INSTALL_TIMEOUT_MS = 30 * 60_000;
