import type { Logger } from '../../machinery/logger.js';
import { accessReview } from '../cluster/access-review.js';
import { followAuthenticationConfig } from '../cluster/authentication-config.js';
import type { ClusterClient } from '../cluster/connect.js';
import { Reviewer } from '../cluster/reviewer.js';
import { tokenReview } from '../cluster/token-review.js';
import type { Authenticator } from './authenticator.js';
import type { Authorizer } from './authorizer.js';
import { delegatingAuthenticator } from './delegating-authenticator.js';
import { delegatingAuthorizer } from './delegating-authorizer.js';
import { Trust } from './trust.js';

export interface DelegationOptions {
  readonly authenticationCluster: ClusterClient;
  readonly authorizationCluster: ClusterClient;
  readonly log: Logger;
}

export interface Delegation {
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
  readonly trust: Trust;
  /** Stops all calls to the cluster. The clients stay open: they are the caller's. */
  close(): void;
}

/** Leaves it to the cluster to say who a caller is and what it may do. The CAs load in the background. */
export function startDelegation({ authenticationCluster, authorizationCluster, log }: DelegationOptions): Delegation {
  const closing = new AbortController();
  const { signal } = closing;
  const trust = new Trust();
  const follower = followAuthenticationConfig(authenticationCluster, log, (config) => trust.update(config));
  const tokens = new Reviewer(tokenReview, { client: authenticationCluster, log, signal });
  const access = new Reviewer(accessReview, { client: authorizationCluster, log, signal });
  return {
    authenticator: delegatingAuthenticator(trust, tokens, log),
    authorizer: delegatingAuthorizer(access),
    trust,
    close() {
      follower.close();
      closing.abort(new Error('the server is shutting down'));
    },
  };
}
