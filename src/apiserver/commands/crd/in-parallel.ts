/** The requests that a move has in flight, so that their writes share etcd's syncs. */
const REQUESTS_IN_FLIGHT = 64;

/** After a failure it starts no more, and throws once the work in flight has ended. */
export async function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  // A worker that throws closes the generator, which ends the others.
  const queue = (function* () {
    yield* items;
  })();
  async function worker(): Promise<void> {
    for (const item of queue) await work(item);
  }
  const outcomes = await Promise.allSettled(Array.from({ length: REQUESTS_IN_FLIGHT }, worker));
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure) throw failure.reason;
}
