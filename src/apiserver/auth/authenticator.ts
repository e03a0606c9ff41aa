import { isUtf8 } from 'node:buffer';
import type { UserInfo } from '../../machinery/user-info.js';
import type { HttpRequest } from '../endpoints/exchange.js';
import { asksForWebSocket, offeredSubprotocols } from '../endpoints/request/web-socket.js';

export interface Authenticator {
  /** Says who is calling, or throws. Call it before any `await`: a closed connection has no certificate to show. */
  authenticate(request: HttpRequest, signal: AbortSignal): UserInfo | Promise<UserInfo>;
}

export type PresentedToken =
  { readonly kind: 'token'; readonly token: string } | { readonly kind: 'malformed'; readonly why: string };

/** The tokens that a request bears, in the order in which they are tried. */
export const bearerTokens = (request: HttpRequest): PresentedToken[] =>
  [inHeader(request), inSubprotocol(request)].filter((presented) => presented !== undefined);

function inHeader(request: HttpRequest): PresentedToken | undefined {
  const [scheme, token] = request.headers.authorization?.split(' ', 2) ?? [];
  return scheme?.toLowerCase() === 'bearer' && token ? { kind: 'token', token } : undefined;
}

function inSubprotocol(request: HttpRequest): PresentedToken | undefined {
  if (!asksForWebSocket(request)) return undefined;
  const { names, encodedTokens } = offeredSubprotocols(request);
  const [encoded] = encodedTokens;
  if (encodedTokens.length > 1) return { kind: 'malformed', why: 'several subprotocols hold a token' };
  if (!encoded) return undefined;
  // The reply must confirm one of those offered, and that cannot be the token.
  if (names.length === 0) return { kind: 'malformed', why: 'the token is the only subprotocol' };
  const bytes = Buffer.from(encoded, 'base64url');
  if (bytes.toString('base64url') === encoded && isUtf8(bytes)) return { kind: 'token', token: bytes.toString() };
  return { kind: 'malformed', why: "the subprotocol's token is not UTF-8 in unpadded base64url" };
}
