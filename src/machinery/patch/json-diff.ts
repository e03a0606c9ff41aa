import { isList, isRecord, jsonEqual } from '../json.js';

export type PatchOperation =
  | { readonly op: 'add' | 'replace'; readonly path: string; readonly value: unknown }
  | { readonly op: 'remove'; readonly path: string };

/** The JSON patch from one value to another. It names only what differs, so it leaves the rest exactly as it is. */
export const diffJson = (before: unknown, after: unknown): PatchOperation[] => [...differences(before, after, '')];

function* differences(before: unknown, after: unknown, path: string): Iterable<PatchOperation> {
  if (isRecord(before) && isRecord(after)) yield* inRecords(before, after, path);
  else if (isList(before) && isList(after)) yield* inLists(before, after, path);
  else if (before !== after) yield { op: 'replace', path, value: after };
}

function* inRecords(
  before: Record<string, unknown>,
  after: Record<string, unknown>,
  path: string,
): Iterable<PatchOperation> {
  const pathTo = (key: string) => `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  for (const key of Object.keys(before)) if (!Object.hasOwn(after, key)) yield { op: 'remove', path: pathTo(key) };
  for (const [key, value] of Object.entries(after)) {
    if (Object.hasOwn(before, key)) yield* differences(before[key], value, pathTo(key));
    else yield { op: 'add', path: pathTo(key), value };
  }
}

/** The items that both lists end in are left out, so that an insertion or a removal does not rewrite them. */
function* inLists(before: unknown[], after: unknown[], path: string): Iterable<PatchOperation> {
  let [oldEnd, newEnd] = [before.length, after.length];
  while (oldEnd !== newEnd && Math.min(oldEnd, newEnd) > 0 && jsonEqual(before[oldEnd - 1], after[newEnd - 1])) {
    oldEnd--;
    newEnd--;
  }
  const paired = Math.min(oldEnd, newEnd);
  for (let at = 0; at < paired; at++) yield* differences(before[at], after[at], `${path}/${at}`);
  for (let at = oldEnd - 1; at >= paired; at--) yield { op: 'remove', path: `${path}/${at}` };
  for (let at = paired; at < newEnd; at++) yield { op: 'add', path: `${path}/${at}`, value: after[at] };
}
