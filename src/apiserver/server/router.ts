import { Router } from 'express';
import { badRequest } from '../../machinery/errors/status.js';
import { Exchange, type Filter, type HttpRequest, type HttpResponse } from '../endpoints/exchange.js';
import type { HandlerChain } from './handler-chain.js';
import type { RequestHandler } from './listener/connection.js';

type Next = (error?: unknown) => void;

/** Express's types describe an app's requests. A bare Router adds nothing to them, and so runs on HTTP/2 as well. */
interface BareRouter {
  (request: HttpRequest, response: HttpResponse, done: Next): void;
  use(middleware: (request: HttpRequest, response: HttpResponse, next: Next) => unknown): void;
}

/** Mounts the filters and then the endpoints as middleware. Each runs unless one before it has answered or thrown. */
export function routeRequests({ onError, filters }: HandlerChain, endpoints: readonly Filter[]): RequestHandler {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- see BareRouter; the tests run both protocols
  const router = Router() as unknown as BareRouter;
  const exchanges = new WeakMap<HttpRequest, Exchange>();

  for (const step of [...filters, ...endpoints]) {
    router.use((request, _response, next) => {
      const exchange = exchanges.get(request);
      if (exchange === undefined) throw new Error('the request did not come through the listener');
      const proceed = () => {
        if (!exchange.isOver) next();
      };
      // Not through the Router, which takes a thrown 'route' for "carry on", even from a filter that meant to refuse.
      const fail = (error: unknown) => onError(exchange, error);
      try {
        const pending = step(exchange);
        if (pending instanceof Promise) pending.then(proceed).catch(fail);
        else proceed();
      } catch (error) {
        fail(error);
      }
    });
  }

  return (request, response) => {
    const exchange = new Exchange(request, response);
    exchanges.set(request, exchange);
    // The last endpoint always answers or throws, so the Router gives up without an error only on a URL it cannot read.
    router(request, response, (error) => onError(exchange, error ?? badRequest("the request's URL cannot be read")));
  };
}
