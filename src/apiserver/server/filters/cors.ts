import type { Filter } from '../../endpoints/exchange.js';

const HEADERS = {
  'access-control-allow-methods': 'POST, GET, OPTIONS, PUT, DELETE, PATCH',
  'access-control-allow-headers':
    'Content-Type, Content-Length, Accept-Encoding, X-CSRF-Token, Authorization, X-Requested-With, If-Modified-Since',
  'access-control-expose-headers': 'Date',
  'access-control-allow-credentials': 'true',
};

/** Lets pages from the allowed origins call the server. A browser's preflight has no credentials, so it ends here. */
export const cors =
  (allowedOrigins: readonly RegExp[]): Filter =>
  (exchange) => {
    const { request, response } = exchange;
    const { origin } = request.headers;
    if (origin === undefined || !allowedOrigins.some((allowed) => allowed.test(origin))) return;
    response.setHeader('access-control-allow-origin', origin);
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    if (request.method === 'OPTIONS') exchange.send(204, {});
  };
