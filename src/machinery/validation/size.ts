import { MAX_OBJECT_DEPTH } from '../codec/document.js';
import { fieldError, type FieldError } from '../errors/field-errors.js';
import { tooLarge } from '../errors/status.js';
import { isList, isRecord, valueAt } from '../json.js';
import { isGranular } from '../managed-fields/typed-value.js';
import { scaledTo, type SizeLimit, tooLargeForHeap } from '../object-size.js';
import type { SchemaNode } from '../scheme/schema.js';

/** The values in one object, under the default size limit: one for every 12 bytes. A write's work grows with them. */
const MAX_VALUES = 262_144;

/**
 * How deep a valid object may nest, under the default size limit. Rust's serde_json refuses a reply that nests 128
 * levels, and jq 1.6 one that nests 129. Lists and events add a few.
 */
const MAX_NESTING = 100;
/** managedFields repeat an object's shape, this much further down. */
const MANAGED_FIELDS_LEVELS = 5;

/** What one value takes on the heap, over all the copies that a write holds at once. */
const HEAP_COST = { scalar: 60, container: 320, managedField: 900 };
/** The share of the heap that one write may need. The rest is for other requests and the garbage collector. */
const MAX_HEAP_SHARE = 0.75;
/** What a write may add to an object that was stored under a larger heap: room for a last status. */
const HEAP_ALLOWANCE_BYTES = 100_000;

/**
 * Throws 413 for an object with more fields and list items than its size limit allows, or than the heap can hold.
 * One that had too many already can still be changed, or it could never lose its finalizers.
 */
export function refuseTooWide(root: SchemaNode, object: object, old: object | undefined, limit: SizeLimit): void {
  const values = valuesIn(counted(object));
  if (values <= MAX_VALUES) return;
  const maxValues = scaledTo(limit.maxBytes, MAX_VALUES);
  if (values > maxValues && valuesIn(counted(old)) <= maxValues) {
    throw tooLarge(
      `an object may hold at most ${maxValues} values, which follows from its size limit (${limit.origin})`,
    );
  }
  const [cost, maxCost] = [heapCost(root, counted(object), true), MAX_HEAP_SHARE * limit.heapBytes];
  if (cost <= maxCost) return;
  const oldCost = heapCost(root, counted(old), true);
  if (oldCost <= maxCost || cost > oldCost + HEAP_ALLOWANCE_BYTES) throw tooLargeForHeap();
}

/** The rest of the metadata is the server's, and must not push an object that it took over the limit. */
function counted(object: object | undefined): object {
  const metadata = valueAt(object, ['metadata']);
  const { labels, annotations, ownerReferences, finalizers } = isRecord(metadata) ? metadata : {};
  return { ...object, metadata: { labels, annotations, ownerReferences, finalizers } };
}

/** `isManaged` says whether the value has a path of its own in managedFields. */
function heapCost(node: SchemaNode | undefined, value: unknown, isManaged: boolean): number {
  const own = isManaged ? HEAP_COST.managedField : 0;
  if (!isList(value) && !isRecord(value)) return own + HEAP_COST.scalar;
  const hasManagedMembers = isManaged && isGranular(node, isList(value) ? 'list' : 'record');
  let cost = own + HEAP_COST.container;
  if (isList(value)) for (const item of value) cost += heapCost(node?.items, item, hasManagedMembers);
  else for (const key in value) cost += heapCost(node?.child(key), value[key], hasManagedMembers);
  return cost;
}

function valuesIn(value: unknown): number {
  let count = 0;
  if (isList(value)) for (const item of value) count += 1 + valuesIn(item);
  else if (isRecord(value)) for (const key in value) count += 1 + valuesIn(value[key]);
  return count;
}

/** An object that is stored too deep already can still be changed, or it could never lose its finalizers. */
export function validateDepth(object: object, old: object | undefined, maxObjectBytes: number): FieldError[] {
  const maxNesting = Math.min(scaledTo(maxObjectBytes, MAX_NESTING), MAX_OBJECT_DEPTH);
  const isTooDeep = (whole: object | undefined, field: string): boolean =>
    nestsDeeper(valueAt(whole, [field]), maxNesting - 1 + (field === 'metadata' ? MANAGED_FIELDS_LEVELS : 0));
  return Object.keys(object)
    .filter((field) => valueAt(object, [field]) !== valueAt(old, [field]))
    .filter((field) => isTooDeep(object, field) && !isTooDeep(old, field))
    .map((field) => fieldError.forbidden(field, `an object may nest at most ${maxNesting} levels deep`));
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (isList(value)) return levels === 0 || value.some((item) => nestsDeeper(item, levels - 1));
  if (!isRecord(value)) return false;
  for (const key in value) if (levels === 0 || nestsDeeper(value[key], levels - 1)) return true;
  return levels === 0;
}
