import { Router } from 'express';
import { messageOf } from '../../machinery/errors/message-of.js';
import { methodNotAllowed, pathNotFound, StatusError } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';
import { Exchange, type ErrorHandler, type Filter, type HttpResponse } from '../endpoints/exchange.js';
import { gzipDemand } from '../endpoints/response/gzip-demand.js';
import type { PathHandler } from '../endpoints/response/fixed-document.js';
import { asStatusError, sendError } from '../endpoints/response/send-error.js';
import type { Hide } from './flag-values.js';
import type { RequestHandler } from './listener/connection.js';

export interface Routes {
  /** In running order. Each runs unless one before it has answered or thrown. */
  readonly filters: readonly Filter[];
  /** Each answers the requests that are its own, and passes the others on. */
  readonly endpoints: readonly Filter[];
  /** What is left: the documents and probes, by path. */
  readonly paths: ReadonlyMap<string, PathHandler>;
  /** It is told of every failure, before it is answered. */
  readonly onError?: ErrorHandler;
  /** For the message of a server error, which the client is told. */
  readonly hide?: Hide | undefined;
  readonly log: Logger;
}

/** What express sees of a request. An `express()` app would swap the prototypes of Node's, which breaks HTTP/2. */
interface RoutedRequest {
  url: string;
  readonly method: string | undefined;
  readonly exchange: Exchange;
}

/** In a box, since express takes a thrown 'route' or undefined for "carry on", even from a filter that meant to refuse. */
interface Failure {
  readonly thrown: unknown;
}

type Next = (failure?: Failure) => void;
type Middleware = (request: RoutedRequest, response: HttpResponse, next: Next) => void;
type ErrorMiddleware = (failure: Failure, ...rest: Parameters<Middleware>) => void;

/** Express's own types describe an app's requests. A bare Router needs only `url` and `method`. */
interface BareRouter extends Middleware {
  use(handler: Middleware): this;
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- a union would leave a callback's parameters untyped
  use(handler: ErrorMiddleware): this;
  get(path: string, handler: Middleware): this;
  all(path: string, handler: Middleware): this;
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- see BareRouter; the tests run both protocols
const newRouter = () => Router({ caseSensitive: true }) as unknown as BareRouter;

export function routeRequests({ filters, endpoints, paths, onError, hide = String, log }: Routes): RequestHandler {
  const router = newRouter();
  for (const step of [...filters, ...endpoints]) router.use(middleware(step));
  router.use(routeByAuthorizedPath).use(fixedPaths(paths)).use(failWith(pathNotFound));

  const answerFailure: ErrorMiddleware = ({ thrown }, { exchange }, _response, _next) => {
    const error = withoutSecrets(thrown, hide);
    onError?.(exchange, error);
    sendFailure(exchange, error, log);
  };
  router.use(answerFailure);

  const demand = gzipDemand();
  return (request, response) => {
    const exchange = new Exchange(request, response, demand);
    // Express gets to the end only if a failure could not be answered.
    const giveUp = (cause: unknown) => {
      log.error({ err: cause }, 'cannot answer a failed request');
      exchange.abort(new Error('the request was not answered', { cause }));
    };
    router({ url: '/', method: request.method, exchange }, response, giveUp);
  };
}

/** A 4xx quotes the client's own input, and masking that would tell the client when it has guessed a secret. */
function withoutSecrets(thrown: unknown, hide: Hide): unknown {
  const message = hide(messageOf(thrown));
  if (message === messageOf(thrown)) return thrown;
  if (!(thrown instanceof StatusError)) return new Error(message, { cause: thrown });
  const { code, status } = thrown;
  if (code < 500) return thrown;
  const { reason, details } = status;
  return new StatusError({ code, reason, message, retryAfterSeconds: details?.retryAfterSeconds }, { cause: thrown });
}

function fixedPaths(paths: Routes['paths']): BareRouter {
  const router = newRouter();
  for (const [path, handle] of paths) router.get(path, middleware(handle)).all(path, failWith(methodNotAllowed));
  return router;
}

/** Express never reads the client's URL, so it cannot take it to mean another path than the authorizer did. */
const routeByAuthorizedPath: Middleware = (request, _response, next) => {
  request.url = request.exchange.info.path.split('/').map(encodeURIComponent).join('/');
  next();
};

const failWith =
  (error: () => Error): Middleware =>
  (_request, _response, next) =>
    next({ thrown: error() });

/** Makes no promise for a step that needs none, as most do. */
const middleware =
  (step: Filter): Middleware =>
  ({ exchange }, _response, next) => {
    const proceed = () => {
      if (!exchange.isOver) next();
    };
    let pending;
    try {
      pending = step(exchange);
    } catch (thrown) {
      next({ thrown });
      return;
    }
    if (pending instanceof Promise) pending.then(proceed, (thrown: unknown) => next({ thrown }));
    else proceed();
  };

/** Answers with a Status. An error that is not one already is a bug. */
function sendFailure(exchange: Exchange, error: unknown, log: Logger): void {
  // Work that was stopped fails in many ways, and nobody is left to tell.
  if (exchange.isOver) return;
  const { method, url = '' } = exchange.request;
  const fields = { err: error, method, path: url.split('?', 1)[0] };
  if (!(error instanceof StatusError)) log.error(fields, 'a request failed unexpectedly');
  else if (error.code >= 500) log.warn(fields, 'a request failed');
  sendError(exchange, asStatusError(error));
}
