import type { RuleOrigin } from '../rule-source.js';

/** How an evaluation words what a type checker might have found. Errors travel as text, as through a variable. */
const TYPE_ERRORS = [
  'no such overload',
  'must evaluate to',
  'type mismatch',
  'unsupported return type',
  'JSONPatchType',
  'invalid qualifier type',
  'unsupported index type',
  'unsupported comprehension range type',
  'expected iterable type',
  'cannot initialize an optional',
];

/**
 * Whether an expression's failure refuses the write whatever the `failurePolicy`. Besides this server's gaps, that is a
 * type error in a rule from a file: kube-apiserver might have refused to load it, where this server has checked no types.
 */
export const isOwnFault = (
  { message, isOurs = false }: { message: string; isOurs?: boolean },
  origin: RuleOrigin,
): boolean => isOurs || (origin === 'file' && TYPE_ERRORS.some((words) => message.includes(words)));
