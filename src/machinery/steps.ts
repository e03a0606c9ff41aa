/** Work that does no I/O and may take long. It can stop at each `yield`, so that other work gets the thread. */
export type Steps<T> = Generator<void, T, void>;

export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** With nobody to give turns, it never stops. */
export async function inTurns<T>(
  steps: Steps<T>,
  giver: { turn(): Promise<void> | undefined } | undefined,
): Promise<T> {
  for (;;) {
    const turn = giver?.turn();
    if (turn) await turn;
    const step = steps.next();
    if (step.done) return step.value;
  }
}
