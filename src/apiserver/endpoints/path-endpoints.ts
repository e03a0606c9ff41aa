import { methodNotAllowed, pathNotFound } from '../../machinery/errors/status.js';
import type { Filter } from './exchange.js';
import type { PathHandler } from './response/fixed-document.js';

/** Serves the paths that are not resources. It comes last: any other path is 404. */
export const pathEndpoints =
  (paths: ReadonlyMap<string, PathHandler>): Filter =>
  (exchange) => {
    const { path, verb } = exchange.info;
    const handle = paths.get(path) ?? paths.get(path.replace(/\/$/, ''));
    if (handle === undefined) throw pathNotFound();
    if (verb !== 'get' && verb !== 'head') throw methodNotAllowed();
    return handle(exchange);
  };
