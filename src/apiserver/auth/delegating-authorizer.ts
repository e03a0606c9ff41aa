import { accessSpec, type AccessAnswer } from '../cluster/access-review.js';
import type { Reviewer } from '../cluster/reviewer.js';
import type { Share } from '../cluster/shares.js';
import type { Authorizer, Decision } from './authorizer.js';

// These need no review, so the aggregator's and the kubelet's probes are answered while kube-apiserver is in trouble.
const PRIVILEGED_GROUP = 'system:masters';
const OPEN_PATHS = new Set(['/healthz', '/livez', '/readyz']);

const UNAUTHENTICATED = 'system:unauthenticated';
/** Anyone can make up paths to ask about, and real users' reviews would wait behind them. */
const ANONYMOUS_SHARES: readonly Share[] = [{ holder: UNAUTHENTICATED, max: 64 }];

const ALLOW: Decision = { kind: 'allow' };

/** Leaves the decision to the cluster's own authorizers. */
export const delegatingAuthorizer = (reviewer: Reviewer<AccessAnswer>): Authorizer => ({
  authorize(user, info, signal) {
    if (user.groups.includes(PRIVILEGED_GROUP)) return ALLOW;
    if (info.kind === 'non-resource' && OPEN_PATHS.has(info.path)) return ALLOW;
    const shares = user.groups.includes(UNAUTHENTICATED) ? ANONYMOUS_SHARES : undefined;
    const answer = reviewer.review(accessSpec(user, info), signal, shares);
    return answer instanceof Promise ? answer.then(decide) : decide(answer);
  },
});

const decide = ({ allowed, denied, reason }: AccessAnswer): Decision => ({
  kind: allowed ? 'allow' : denied ? 'deny' : 'no-opinion',
  reason,
});
