export interface FuzzSettings {
  readonly seed: number;
  /** How many objects each property is tried on. */
  readonly runs: number;
  /** A property's id, or its first parts. Empty for all. */
  readonly only: string;
  /** The shell command that runs the suite. */
  readonly command: string;
}

/** Fixed, so that a test run fails only for a change in the code. */
const DEFAULT_SEED = 1;
const DEFAULT_RUNS = 100;
/** fast-check would fold a larger seed into 32 bits. */
const MAX_SETTING = 2 ** 31 - 1;

export function readSettings(environment: NodeJS.ProcessEnv, command: string): FuzzSettings {
  function wholeNumber(name: string, min: number): number | undefined {
    const text = environment[name];
    if (!text) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= MAX_SETTING) return Number(text);
    throw new Error(`${name} must be a whole number from ${min} to ${MAX_SETTING}, and is ${JSON.stringify(text)}`);
  }
  return {
    seed: wholeNumber('FUZZ_SEED', 0) ?? DEFAULT_SEED,
    runs: wholeNumber('FUZZ_RUNS', 1) ?? DEFAULT_RUNS,
    only: environment.FUZZ_ONLY ?? '',
    command,
  };
}

export const isSelected = (id: string, { only }: FuzzSettings): boolean =>
  only === '' || `${id}/`.startsWith(`${only}/`);

export const replayCommand = (id: string, { seed, runs, command }: FuzzSettings): string =>
  `FUZZ_SEED=${seed} FUZZ_RUNS=${runs} FUZZ_ONLY=${id} ${command}`;
