import { requireAccess, type Authorizer } from '../../auth/authorizer.js';
import type { Filter } from '../../endpoints/exchange.js';

/** Lets a request go on only if the authorizer allows it. */
export const authorize =
  (authorizer: Authorizer): Filter =>
  (exchange) =>
    requireAccess(authorizer, exchange);
