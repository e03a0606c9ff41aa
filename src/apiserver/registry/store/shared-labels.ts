import { LRUCache } from 'lru-cache';

type Labels = Readonly<Record<string, string>>;

/** Some thousands of ordinary sets. One that has been pushed out is merely no longer shared. */
const MAX_SHARED_CHARACTERS = 256 * 1024;

/** Gives objects with equal labels one record of them. That saves memory, and a selector finds it in the CPU's cache. */
export function labelSharer(): (labels: Labels | undefined) => Labels | undefined {
  const known = new LRUCache<string, Labels, Labels>({
    maxSize: MAX_SHARED_CHARACTERS,
    sizeCalculation: (_, text) => text.length,
    memoMethod: (_text, _stale, { context }) => ({ ...context }),
  });
  return (labels) => labels && known.memo(JSON.stringify(labels), { context: labels });
}
