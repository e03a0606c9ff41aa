import type { HttpRequest } from '../exchange.js';

/** A browser cannot set a header on a WebSocket, so Kubernetes lets a subprotocol's name carry the token. */
const TOKEN_PREFIX = 'base64url.bearer.authorization.k8s.io.';

/** Node's own test for handing over the socket. HTTP/2 has neither header. */
export const asksForUpgrade = ({ headers }: HttpRequest): boolean =>
  headers.upgrade !== undefined && /(?:^|,)\s*upgrade\s*(?:,|$)/i.test(headers.connection ?? '');

export const asksForWebSocket = (request: HttpRequest): boolean =>
  request.headers.upgrade?.toLowerCase() === 'websocket' && asksForUpgrade(request);

/** What the client offers, in its order, with the tokens set apart so that none is ever sent back. */
export function offeredSubprotocols({ headers }: HttpRequest): { names: string[]; encodedTokens: string[] } {
  const offered = (headers['sec-websocket-protocol'] ?? '').split(',').map((name) => name.trim());
  return {
    names: offered.filter((name) => name !== '' && !name.startsWith(TOKEN_PREFIX)),
    encodedTokens: offered
      .filter((name) => name.startsWith(TOKEN_PREFIX))
      .map((name) => name.slice(TOKEN_PREFIX.length)),
  };
}
