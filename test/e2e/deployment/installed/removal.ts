export const NAMESPACE = 'pizza-apiserver';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const inNamespace = (root, plurals) => plurals.map((plural) => `${root}/namespaces/${NAMESPACE}/${plural}`);

const LABELLED = [
  '/apis/apiregistration.k8s.io/v1/apiservices',
  ...['policies', 'policybindings'].map((each) => `/apis/admissionregistration.k8s.io/v1/validatingadmission${each}`),
  '/apis/scheduling.k8s.io/v1/priorityclasses',
  ...['clusterroles', 'clusterrolebindings', 'namespaces/kube-system/rolebindings'].map((path) => `${RBAC}/${path}`),
];
const CONTENTS = [
  ...inNamespace('/api/v1', ['configmaps', 'secrets', 'serviceaccounts', 'services']),
  ...inNamespace('/apis/apps/v1', ['daemonsets', 'deployments', 'statefulsets']),
  ...inNamespace('/apis/batch/v1', ['cronjobs']),
  ...inNamespace('/apis/coordination.k8s.io/v1', ['leases']),
  ...inNamespace('/apis/policy/v1', ['poddisruptionbudgets']),
  ...inNamespace(RBAC, ['roles', 'rolebindings']),
];

/** Leaves nothing of an install. It does the namespace controller's work itself, since that waits 5 s to begin. */
export async function removeInstalled({ client }) {
  const remove = (path) => client.requestOk(path, { method: 'DELETE' });
  await Promise.all([
    ...LABELLED.map((path) => remove(`${path}?labelSelector=app.kubernetes.io/name%3Dpizza-apiserver`)),
    ...CONTENTS.map(remove),
  ]);
  const path = `/api/v1/namespaces/${NAMESPACE}`;
  const { status, body } = await client.request(path);
  if (status === 404) return;
  await client.requestOk(`${path}/finalize`, { method: 'PUT', body: { ...body, spec: { finalizers: [] } } });
  // The first marks it Terminating, and the second finds no finalizer to wait for.
  await remove(path);
  await client.request(path, { method: 'DELETE' });
}
