import { LIST } from './collections.js';
import { DYN, type CelType } from './value.js';

/**
 * What the compiler can tell of a value's type. Nothing is checked against it. It is kept because Kubernetes' own
 * knowledge of types decides two things at run time: what some operators cost, and which zero an empty list sums to.
 */
export type StaticType = CelType | StaticList;

/** The element's type is undefined for `[]`, which fits any list. */
interface StaticList {
  readonly element: StaticType | undefined;
}

export const outerType = (type: StaticType): CelType => ('element' in type ? LIST : type);

export const elementOf = (type: StaticType | undefined): StaticType =>
  (type && 'element' in type && type.element) || DYN;

/** The type of a value that is one or the other. */
export function either(a: StaticType, b: StaticType): StaticType {
  if (!('element' in a && 'element' in b)) return a === b ? a : DYN;
  return { element: a.element && b.element ? either(a.element, b.element) : (a.element ?? b.element) };
}
