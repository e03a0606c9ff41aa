import { type StatusError, tooLarge } from './errors/status.js';

/** An object and a request's body, unless a limit is set. It is kube-apiserver's, and twice what etcd takes. */
export const DEFAULT_MAX_OBJECT_BYTES = 3 * 1024 * 1024;
/** The highest that a limit can be set. A write holds its object in memory several times over, and parses it in one go. */
export const HIGHEST_MAX_OBJECT_BYTES = 64 * 1024 * 1024;
/** The lowest, which leaves room for little but metadata. */
export const LOWEST_MAX_OBJECT_BYTES = 1024;

/** A bound that suits the default size limit, raised in step with `maxObjectBytes`. A lower limit leaves it as it is. */
export const scaledTo = (maxObjectBytes: number, bound: number): number =>
  Math.floor(bound * Math.max(1, maxObjectBytes / DEFAULT_MAX_OBJECT_BYTES));

export const isValidSizeLimit = (bytes: number): boolean =>
  Number.isInteger(bytes) && bytes >= LOWEST_MAX_OBJECT_BYTES && bytes <= HIGHEST_MAX_OBJECT_BYTES;

/** How large the objects of one kind may be. */
export interface SizeLimit {
  readonly maxBytes: number;
  /** Where it comes from, for a 413: such as `set by --max-object-size`. */
  readonly origin: string;
  /** The most that the JavaScript heap may grow to. */
  readonly heapBytes: number;
}

/** Data such as `[{},{}]` takes 64 times its length on the heap, by the time that it has been parsed and copied. */
const HEAP_BYTES_PER_DENSE_BYTE = 64;

/**
 * The size limit for data that is all values and no text, which is lower where the heap is small. It bounds what a body
 * may be parsed into, and what aliases and copies may add.
 */
export const denseBytesOf = ({ maxBytes, heapBytes }: SizeLimit): number =>
  Math.min(maxBytes, Math.max(DEFAULT_MAX_OBJECT_BYTES, Math.floor(heapBytes / HEAP_BYTES_PER_DENSE_BYTE)));

export const tooLargeForHeap = (): StatusError =>
  tooLarge("the object has more values than the server's heap can work on (set by Node's --max-old-space-size)");
