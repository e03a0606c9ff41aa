import { apply } from './apply.js';
import { eventually } from './eventually.js';
import type { HttpsClient } from './https-client.js';
import { TRUST_PATH } from './kube-apiserver.js';
import type { User, Users } from './users.js';

const RBAC = 'rbac.authorization.k8s.io';
const ACCOUNT = 'server';
const CLUSTER_RULES = {
  '': ['namespaces', 'resourcequotas'],
  'admissionregistration.k8s.io': [
    'mutatingwebhookconfigurations',
    'validatingwebhookconfigurations',
    'validatingadmissionpolicies',
    'validatingadmissionpolicybindings',
    'mutatingadmissionpolicies',
    'mutatingadmissionpolicybindings',
  ],
  'flowcontrol.apiserver.k8s.io': ['flowschemas', 'prioritylevelconfigurations'],
};

/** A namespace and a ServiceAccount in it, with what every aggregated server needs and no more. */
export async function createServerIdentity(client: HttpsClient, users: Users, namespace: string): Promise<User> {
  await apply(client, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const user = await users.serviceAccount(namespace, ACCOUNT);

  const apiVersion = `${RBAC}/v1`;
  const reader = `${namespace}:admission-reader`;
  await apply(client, {
    apiVersion,
    kind: 'ClusterRole',
    metadata: { name: reader },
    rules: [
      ...Object.entries(CLUSTER_RULES).map(([group, resources]) => ({
        apiGroups: [group],
        resources,
        verbs: ['get', 'list', 'watch'],
      })),
      { apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch'] },
      { apiGroups: [''], resources: ['services'], verbs: ['get'] },
      { apiGroups: [''], resources: ['resourcequotas/status'], verbs: ['patch'] },
    ],
  });

  const bind = (kind: 'ClusterRole' | 'Role', role: string, inNamespace?: string) =>
    apply(client, {
      apiVersion,
      kind: `${kind}Binding`,
      metadata: { name: `${namespace}:${role}`, namespace: inNamespace },
      roleRef: { apiGroup: RBAC, kind, name: role },
      subjects: [{ kind: 'ServiceAccount', namespace, name: ACCOUNT }],
    });
  await bind('ClusterRole', 'system:auth-delegator');
  await bind('ClusterRole', reader);
  await bind('Role', 'extension-apiserver-authentication-reader', 'kube-system');

  // RBAC takes effect a moment after it is written.
  for (const path of ['/api/v1/namespaces?limit=1', TRUST_PATH]) {
    await eventually(() => client.requestOk(path, { as: user }));
  }
  return user;
}
