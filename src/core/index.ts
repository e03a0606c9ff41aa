// Kubernetes' own types and kinds. Their schemas are large, and stay out of this entry point.
export * from './generated/types.js';
export type { Condition } from '../machinery/meta/condition.js';
export type { Duration, IntOrString, Quantity, Time } from '../machinery/meta/scalars.js';
export type { ObjectMeta, OwnerReference } from '../machinery/meta/types.js';
export type { BuiltInKind } from './built-in-kind.js';

export { durationToMs, formatDuration } from './durations.js';
export {
  addQuantities,
  canonicalQuantity,
  compareQuantities,
  multiplyQuantity,
  quantityToNumber,
  subtractQuantities,
} from './quantities.js';
export { matchesSelector, selectorToString } from './selectors.js';
