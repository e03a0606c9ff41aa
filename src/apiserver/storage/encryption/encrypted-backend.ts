import type { Backend, Batch, LogPage } from '../backends/backend.js';
import type { Encryption } from './encryption.js';

/** A backend that sees only sealed bytes, in its objects and in its log. Keys and revisions stay in the clear. */
export function encryptedBackend(inner: Backend, encryption: Encryption): Backend {
  const seal = (batch: Batch) => transformed(batch, (key, bytes) => encryption.seal(key, bytes));
  const markingStale = (batch: Batch): Batch => ({
    ...batch,
    changes: batch.changes.map((change) =>
      change.after && !encryption.isCurrent(change.key, change.after) ? { ...change, isStale: true } : change,
    ),
  });

  /**
   * The log outlives a key that has been rotated out. What cannot be opened counts as compacted, with all before it:
   * a watch from there gets 410. A current object that cannot be opened still fails the load.
   */
  function openPage({ head, batches }: LogPage): LogPage {
    let opened: Batch[] = [];
    for (const batch of batches) {
      try {
        opened.push(transformed(markingStale(batch), (key, stored) => encryption.open(key, stored)));
      } catch {
        opened = [];
      }
    }
    return { head, batches: opened };
  }

  return {
    shared: inner.shared,
    snapshot: (visit) =>
      inner.snapshot((objects) =>
        visit(
          objects.map(({ key, revision, bytes }) => ({
            key,
            revision,
            bytes: encryption.open(key, bytes),
            ...(!encryption.isCurrent(key, bytes) && { isStale: true }),
          })),
        ),
      ),
    async read(afterRevision) {
      for (let after = afterRevision; ;) {
        const stored = await inner.read(after);
        const [page, last] = [openPage(stored), stored.batches.at(-1)];
        if (page.batches.length > 0 || last === undefined) return page;
        after = last.position.revision;
      }
    },
    append: (afterRevision, build) =>
      inner.append(afterRevision, (missed) => {
        const batch = build(openPage(missed));
        return batch && seal(batch);
      }),
    compact: (throughRevision) => inner.compact(throughRevision),
    isFull: () => inner.isFull?.() ?? false,
    onAdvance: (wake) => inner.onAdvance?.(wake),
    close: () => inner.close(),
  };
}

const transformed = (batch: Batch, transform: (key: string, bytes: Buffer) => Buffer): Batch => ({
  ...batch,
  changes: batch.changes.map(({ key, before, after, ...rest }) => ({
    ...rest,
    key,
    before: before && { revision: before.revision, bytes: transform(key, before.bytes) },
    after: after && transform(key, after),
  })),
});
