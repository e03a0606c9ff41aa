import { hasReason, unauthorized } from '../../machinery/errors/status.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import type { Authenticator } from './authenticator.js';
import { type Authorizer, requireAccess } from './authorizer.js';

/** Finds out who is calling. It makes no promise when the answer is at hand, as it is for nearly every request. */
export const authenticate =
  (authenticator: Authenticator): Filter =>
  (exchange) => {
    try {
      const user = authenticator.authenticate(exchange.request, exchange.signal);
      if (user instanceof Promise) {
        return user.then(
          (found) => void (exchange.user = found),
          (error: unknown) => refuse(exchange, error),
        );
      }
      exchange.user = user;
      return undefined;
    } catch (error) {
      return refuse(exchange, error);
    }
  };

/** A stranger learns nothing of the cause, unless the cure is to try again. */
function refuse({ signal }: Exchange, error: unknown): never {
  signal.throwIfAborted();
  throw hasReason(error, 'TooManyRequests') ? error : unauthorized();
}

/** Lets a request go on only if the authorizer allows it. */
export const authorize =
  (authorizer: Authorizer): Filter =>
  (exchange) =>
    requireAccess(authorizer, exchange);
