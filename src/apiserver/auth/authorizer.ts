import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';

/** Only `allow` lets a request in. RBAC never denies: it has no opinion, and sometimes a reason, such as a lost role. */
export type Decision =
  | { readonly kind: 'allow'; readonly reason?: string }
  | { readonly kind: 'deny'; readonly reason: string }
  | { readonly kind: 'no-opinion'; readonly reason?: string };

export interface Authorizer {
  /** Throws if it cannot decide. */
  authorize(user: UserInfo, info: RequestInfo, signal: AbortSignal): Decision | Promise<Decision>;
}
