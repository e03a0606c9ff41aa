import { absorbable } from '../errors.js';
import { Meter } from '../meter.js';
import { constant, type Compiled } from './scope.js';

/** Evaluates a node now if all its parts are constants. One that fails is left to fail when it is reached. */
export function folded(node: Compiled, parts: readonly Compiled[]): Compiled {
  if (parts.some((part) => part.constant === undefined)) return node;
  try {
    return constant(node.run({ meter: new Meter(), variables: {}, locals: [] }), node.type);
  } catch (error) {
    absorbable(error);
    return node;
  }
}
