import { deleteOwn, isList, isRecord } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import { isResourceField, type SchemaNode } from '../scheme/schema.js';

/**
 * Removes from a stored object, in place, the fields that its types no longer have, and says whether there were any.
 * Unlike decoding, it changes no value and refuses nothing.
 */
export function dropUnknownFields(root: SchemaNode, object: VersionedObject): boolean {
  let hasDropped = false;
  function visit(node: SchemaNode | undefined, value: unknown): void {
    if (node === undefined) return;
    if (isList(value)) for (const item of value) visit(node.items, item);
    if (!isRecord(value)) return;
    const isClosed = node.schema.type === 'object' && !node.isFreeForm;
    for (const key in value) {
      if (node === root && isResourceField(key)) continue;
      const child = node.child(key);
      if (child === undefined && isClosed) {
        deleteOwn(value, key);
        hasDropped = true;
      } else visit(child, value[key]);
    }
  }
  visit(root, object);
  return hasDropped;
}
