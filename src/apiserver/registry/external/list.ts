import { setImmediate } from 'node:timers/promises';
import { expired } from '../../../machinery/errors/status.js';
import { parseOpaqueVersion } from '../../../machinery/meta/metadata.js';
import { decodeToken, encodeToken, foreignToken } from '../continue-token.js';
import type { ListQuery, Page } from '../verbs.js';
import type { ExternalItem } from './external-item.js';
import { matchesOf, SOURCE_PAGE_SIZE, type Scan } from './scan.js';
import { newRevision } from './snapshots.js';

/** A page of external objects ends early at this many, with a token to go on. */
const MAX_PAGE_ITEMS = 5000;
/** It also ends at this size. */
const MAX_PAGE_BYTES = 32 * 1024 * 1024;
/** It also ends after this many calls to the source, which bounds a selector that matches little. */
const MAX_FETCHES = 40;

/** Where a list left off: at the source's page that `cursor` names, past the object `after` if there is one. */
interface Position {
  readonly cursor?: string | undefined;
  readonly after?: string | undefined;
}

/** Hears of each part of a list, so that a watch can start from what the client saw. */
export type ListObserver = (
  revision: string,
  items: readonly ExternalItem[],
  at: { isFirst: boolean; isLast: boolean },
) => void;

export async function listExternal(scan: Scan, query: ListQuery, observe?: ListObserver): Promise<Page> {
  if (query.freshness.kind === 'exact') throw expired('This resource has no history: list it with no resourceVersion.');
  const isFirst = query.continue === undefined;
  const { revision, ...from } = query.continue === undefined ? { revision: newRevision() } : readToken(query.continue);

  if (query.limit === Infinity && isFirst) {
    const parts = matchesOf(scan);
    const next = async (isFirstPart: boolean): Promise<Omit<Page, 'metadata'>> => {
      const part = await parts.next();
      const items = part.done ? [] : part.value;
      observe?.(revision, items, { isFirst: isFirstPart, isLast: part.done === true });
      return { items, more: part.done ? undefined : () => next(false) };
    };
    return { metadata: { resourceVersion: revision }, ...(await next(true)) };
  }

  const isSelective = query.labelSelector.length > 0 || query.fieldSelector.length > 0;
  const { items, rest } = await readPage(scan, from, { limit: Math.min(query.limit, MAX_PAGE_ITEMS), isSelective });
  observe?.(revision, items, { isFirst, isLast: rest === undefined });
  return { metadata: { resourceVersion: revision, continue: rest && encodeToken({ revision, ...rest }) }, items };
}

async function readPage(scan: Scan, from: Position, { limit, isSelective }: { limit: number; isSelective: boolean }) {
  const items: ExternalItem[] = [];
  let { cursor, after } = from;
  for (let fetches = 1, bytes = 0; ; fetches++) {
    const page = await scan.fetch(cursor, isSelective ? SOURCE_PAGE_SIZE : Math.min(limit, SOURCE_PAGE_SIZE));
    // If that object has gone meanwhile, its page is sent whole: a repeat is better than a gap.
    const unseen = page.items.slice(page.items.findIndex(({ key }) => key === after) + 1).filter(scan.matches);
    const taken = unseen.slice(0, limit - items.length);
    items.push(...taken);
    if (taken.length < unseen.length) return { items, rest: { cursor, after: taken.at(-1)?.key } };

    [cursor, after] = [page.cursor, undefined];
    if (cursor === undefined) return { items, rest: undefined };
    bytes += taken.reduce((sum, item) => sum + item.bytes.length, 0);
    if (items.length === limit || bytes > MAX_PAGE_BYTES || fetches === MAX_FETCHES) return { items, rest: { cursor } };
    await setImmediate();
  }
}

function readToken(text: string): Position & { revision: string } {
  const { revision, cursor, after } = decodeToken(text);
  const isText = (value: unknown) => value === undefined || typeof value === 'string';
  if (typeof revision !== 'string' || parseOpaqueVersion(revision) === undefined || !isText(cursor) || !isText(after))
    throw foreignToken();
  return { revision, cursor, after };
}
