import type { Verbs } from '../verbs.js';
import { createObject } from './create.js';
import { deleteCollection, deleteObject } from './delete.js';
import { updateObject } from './update.js';
import type { WritePath } from './write-path.js';

export type WriteVerbs = Required<Pick<Verbs, 'create' | 'update' | 'delete' | 'deleteCollection'>> &
  Pick<Verbs, 'sizeOf'>;

export const writeVerbs = (path: WritePath, list: NonNullable<Verbs['list']>): WriteVerbs => ({
  sizeOf: path.source.sizeOf,
  create: (call, object, options) => createObject(path, call, object, options),
  update: (call, edit, options) => updateObject(path, call, edit, options),
  delete: (call, options) => deleteObject(path, call, options),
  deleteCollection: async (call, query, options) => deleteCollection(path, call, await list(call, query), options),
});
