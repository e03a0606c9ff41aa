/** Enough writes at once to share each sync, and few enough to leave room for other writers. */
const BATCH_SIZE = 64;

/** Does the work for each item, a batch at a time. After a failure it lets that batch finish, and starts no other. */
export async function inBatches<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    const outcomes = await Promise.allSettled(items.slice(start, start + BATCH_SIZE).map(work));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
