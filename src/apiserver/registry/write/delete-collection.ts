import { parseStored } from '../../machinery/codec/stored-json.js';
import { hasReason } from '../../machinery/errors/status.js';
import type { DeleteOptions } from '../../machinery/meta/types.js';
import type { Call, Item, Page } from '../verbs.js';
import { deleteObject } from './delete.js';
import type { WritePath } from './write-path.js';

/** Enough at once to share each sync, and few enough to leave room for other writers. */
const CONCURRENT_DELETES = 64;

/** Deletes each object of the page as a request of its own would, and stops at the first refusal. */
export async function deleteCollection<Part extends Omit<Page, 'metadata'>>(
  path: WritePath,
  call: Call,
  page: Part,
  options: DeleteOptions,
): Promise<Part> {
  async function deleteItem({ bytes }: Item): Promise<void> {
    try {
      await deleteObject(path, { ...call, name: parseStored(bytes).metadata.name ?? '' }, options);
    } catch (error) {
      if (!hasReason(error, 'NotFound')) throw error;
    }
  }

  for (let start = 0; start < page.items.length; start += CONCURRENT_DELETES) {
    const outcomes = await Promise.allSettled(page.items.slice(start, start + CONCURRENT_DELETES).map(deleteItem));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
  const { more } = page;
  return { ...page, more: more && (async () => deleteCollection(path, call, await more(), options)) };
}
