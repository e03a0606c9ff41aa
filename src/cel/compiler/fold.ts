import { absorbable, UnsupportedError } from '../errors.js';
import { Meter } from '../meter.js';
import { constant, type Compiled, type Run } from './scope.js';

/** Evaluates a node now if all its parts are constants. One that fails is left to fail when it is reached, or refused. */
export function folded(run: Run, parts: readonly Compiled[], mustSucceed = false): Compiled {
  if (parts.some((part) => part.constant === undefined)) return { run };
  try {
    return constant(run({ meter: new Meter(), variables: {}, locals: [] }));
  } catch (error) {
    const { message } = absorbable(error);
    if (mustSucceed) throw new UnsupportedError(message);
    return { run };
  }
}
