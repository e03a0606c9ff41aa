/** The least time between two lines. */
const PROGRESS_INTERVAL_MS = 2000;

/** Told how many objects a property has been tried on. */
export type OnObject = (count: number) => void;

/**
 * Prints a line for the first object, and then one now and then. A runner cannot: the tests do not yield, and node:test
 * reports none of them until the last has ended.
 */
export function progressOf(ids: readonly string[], print: (line: string) => void): (id: string) => OnObject {
  let printedAtMs = -Infinity;
  return (id) => (count) => {
    if (performance.now() - printedAtMs < PROGRESS_INTERVAL_MS) return;
    printedAtMs = performance.now();
    print(`Fuzzing ${id} (${ids.indexOf(id) + 1} of ${ids.length}): object ${count}`);
  };
}
