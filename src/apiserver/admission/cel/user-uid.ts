// kube-apiserver sends a user's UID by default since 1.33, but tells aggregated servers to trust that header only if it has
// the flag below. Where it does not, a client may have sent the header itself.

export const UID_GAP = "kube-apiserver does not tell aggregated servers a user's UID";
export const UID_CURE =
  'start kube-apiserver with --requestheader-uid-headers=X-Remote-Uid (Kubernetes 1.33 or later), or write the rule on username or groups';
