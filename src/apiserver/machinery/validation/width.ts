import { tooLarge } from '../errors/status.js';
import { isList, isRecord, valueAt } from '../json.js';

/** A write's work grows with them, and holds up every other request. */
const MAX_VALUES = 100_000;
/** The rest of the metadata is the server's, and must not push an object that it took over the limit. */
const COUNTED_METADATA = ['labels', 'annotations', 'ownerReferences', 'finalizers'];

/** Throws 413 for an object with too many fields and list items. */
export function refuseTooWide(object: object): void {
  const metadata = COUNTED_METADATA.map((field) => valueAt(object, ['metadata', field]));
  if (valuesIn({ ...object, metadata }) > MAX_VALUES) throw tooLarge(`an object may hold at most ${MAX_VALUES} values`);
}

function valuesIn(value: unknown): number {
  const members = isRecord(value) ? Object.values(value) : isList(value) ? value : [];
  return members.reduce((sum: number, member) => sum + 1 + valuesIn(member), 0);
}
