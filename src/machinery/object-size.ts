/** kube-apiserver's limit for a body, which it does not apply to what it proxies. It is twice what etcd takes. */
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
}
