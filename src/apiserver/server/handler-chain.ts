import type { Authenticator } from '../auth/authenticator.js';
import type { Authorizer } from '../auth/authorizer.js';
import type { Filter } from '../endpoints/exchange.js';
import type { Logger } from '../machinery/logger.js';
import { authenticate } from './filters/authenticate.js';
import { authorize } from './filters/authorize.js';
import { recoverErrors, type ErrorHandler } from './filters/recover-errors.js';
import { requestInfo } from './filters/request-info.js';

export interface ChainDependencies {
  readonly log: Logger;
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
}

export interface HandlerChain {
  /** Stands around all that follows. */
  readonly onError: ErrorHandler;
  readonly filters: readonly Filter[];
}

/** What every request passes through before its endpoint, in running order. */
export const handlerChain = (deps: ChainDependencies): HandlerChain => ({
  onError: recoverErrors(deps.log),
  filters: [requestInfo(), authenticate(deps.authenticator), authorize(deps.authorizer)],
});
