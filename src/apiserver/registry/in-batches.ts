/** Enough writes at once to share each sync, and few enough to leave room for other writers. */
const BATCH_SIZE = 64;

/** Does the work for each item, a batch at a time. After a failure it lets that batch finish, and starts no other. */
export async function inBatches<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    const outcomes = await Promise.allSettled(items.slice(start, start + BATCH_SIZE).map(work));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}

/** The items in order, in slices that stay within both bounds. One that is larger by itself has a slice of its own. */
export function slicesOf<T>(
  items: readonly T[],
  bytesOf: (item: T) => number,
  maxBytes: number,
  maxCount = Infinity,
): T[][] {
  const slices: T[][] = [];
  let bytes = 0;
  for (const item of items) {
    const last = slices.at(-1);
    bytes += bytesOf(item);
    if (last && bytes <= maxBytes && last.length < maxCount) {
      last.push(item);
    } else {
      slices.push([item]);
      bytes = bytesOf(item);
    }
  }
  return slices;
}
