import { apply, remove, type Caller } from '../../move/calls.js';
import { moveNameOf } from '../../move/move.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

const pathOf = (plural: string, group: string): string => `/apis/${RBAC_GROUP}/v1/${plural}/${moveNameOf(group)}`;

/** Gives the server what it needs for one move. */
export async function grant(client: Caller['client'], group: string, account: string, rules: readonly PolicyRule[]) {
  const name = moveNameOf(group);
  const common = { apiVersion: `${RBAC_GROUP}/v1`, metadata: { name } };
  await apply({ client }, pathOf('clusterroles', group), { ...common, kind: 'ClusterRole', rules });
  await apply({ client }, pathOf('clusterrolebindings', group), {
    ...common,
    kind: 'ClusterRoleBinding',
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name },
    subjects: [{ apiGroup: RBAC_GROUP, kind: 'User', name: account }],
  });
}

export async function revoke(client: Caller['client'], group: string): Promise<void> {
  for (const plural of ['clusterrolebindings', 'clusterroles']) await remove({ client }, pathOf(plural, group));
}
