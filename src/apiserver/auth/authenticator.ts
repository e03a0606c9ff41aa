import type { UserInfo } from '../../machinery/user-info.js';
import type { HttpRequest } from '../endpoints/exchange.js';

export interface Authenticator {
  /** Says who is calling, or throws. Call it before any `await`: a closed connection has no certificate to show. */
  authenticate(request: HttpRequest, signal: AbortSignal): UserInfo | Promise<UserInfo>;
}
