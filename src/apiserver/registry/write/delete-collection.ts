import { parseStored } from '../../machinery/codec/stored-json.js';
import { hasReason } from '../../machinery/errors/status.js';
import type { DeleteOptions } from '../../machinery/meta/types.js';
import { inGroups } from '../in-groups.js';
import type { Call, Item, Page } from '../verbs.js';
import { deleteObject } from './delete.js';
import type { WritePath } from './write-path.js';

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

  await inGroups(page.items, deleteItem);
  const { more } = page;
  return { ...page, more: more && (async () => deleteCollection(path, call, await more(), options)) };
}
