import { serviceUnavailable } from '../../../machinery/errors/status.js';
import type { Filter } from '../../endpoints/exchange.js';

/** On the wrong store, objects get 503 and never 404: the garbage collector would act on that. Discovery goes on. */
export const requireRecordedStore =
  (storeProblem: () => string | undefined): Filter =>
  ({ info }) => {
    const problem = info.kind === 'resource' ? storeProblem() : undefined;
    if (problem !== undefined) throw serviceUnavailable(problem);
  };
