import { fault, ok, orElse, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';
import type { Workload } from '../workload.js';

interface Need {
  readonly verbs: readonly string[];
  readonly group?: string;
  readonly resource: string;
  readonly namespace?: string;
  readonly name?: string;
}

const READ = ['get', 'list', 'watch'];
const ADMISSION = 'admissionregistration.k8s.io';
const reading = (resource: string, group?: string): Need => ({ verbs: READ, group, resource });
const NAMESPACES = reading('namespaces');
const SERVICES: Need = { verbs: ['get'], resource: 'services' };

const DELEGATION: Need[] = [
  { verbs: ['create'], group: 'authentication.k8s.io', resource: 'tokenreviews' },
  { verbs: ['create'], group: 'authorization.k8s.io', resource: 'subjectaccessreviews' },
  { verbs: READ, resource: 'configmaps', namespace: 'kube-system', name: 'extension-apiserver-authentication' },
];

const BY_PLUGIN: Record<string, Need[]> = {
  NamespaceLifecycle: [NAMESPACES],
  MutatingAdmissionWebhook: [NAMESPACES, SERVICES, reading('mutatingwebhookconfigurations', ADMISSION)],
  ValidatingAdmissionPolicy: [
    NAMESPACES,
    reading('validatingadmissionpolicies', ADMISSION),
    reading('validatingadmissionpolicybindings', ADMISSION),
    reading('mutatingadmissionpolicies', ADMISSION),
  ],
  ValidatingAdmissionWebhook: [NAMESPACES, SERVICES, reading('validatingwebhookconfigurations', ADMISSION)],
  ResourceQuota: [reading('resourcequotas')],
};

/** Asks the cluster whether the server's account may do all that its flags call for. */
export async function checkPermissions(installation: Installation): Promise<Finding[]> {
  const workload = await installation.workload();
  const { namespace, serviceAccount } = workload;
  const user = `system:serviceaccount:${namespace}:${serviceAccount}`;
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'];

  // One need at a time: each review in flight costs a connection of its own.
  const faults: Finding[] = [];
  for (const { verbs, ...target } of needsOf(workload, installation.apiServiceNames)) {
    const allowed = await Promise.all(
      verbs.map((verb) => installation.isAllowed({ user, groups, resourceAttributes: { ...target, verb } })),
    );
    const denied = verbs.filter((_, index) => !allowed[index]);
    if (denied.length > 0) faults.push(lacking({ ...target, verbs: denied }, workload));
  }
  return orElse(faults, ok(`${user} may do all that the server's flags call for`));
}

function needsOf(workload: Workload, apiServices: readonly string[]): Need[] {
  const disabled = workload.flagValues('disable-admission-plugins').flatMap((list) => list.split(','));
  const admission = Object.entries(BY_PLUGIN).flatMap(([plugin, needs]) => (disabled.includes(plugin) ? [] : needs));
  const needs = [...DELEGATION, ...new Set(admission)];

  const secret = workload.objectNamedBy('serving-secret');
  if (secret) {
    const publishing = { verbs: [...READ, 'patch'], group: 'apiregistration.k8s.io', resource: 'apiservices' };
    needs.push({ verbs: [...READ, 'update'], resource: 'secrets', ...secret });
    needs.push(...apiServices.map((name) => ({ ...publishing, name })));
  }
  const record = workload.objectNamedBy('store-record');
  if (record) needs.push({ verbs: [...READ, 'update'], resource: 'configmaps', ...record });
  return needs;
}

function lacking({ verbs, group, resource, namespace, name }: Need, workload: Workload): Finding {
  const account = `${workload.namespace}:${workload.serviceAccount}`;
  const qualified = group ? `${resource}.${group}` : resource;
  const target = [qualified, [namespace, name].filter(Boolean).join('/')].join(' ').trim();
  const role = [workload.namespace, resource, name, verbs.join('-')].filter(Boolean).join(':');
  const [kubectl, kind] = namespace ? [`kubectl -n ${namespace}`, 'role'] : ['kubectl', 'clusterrole'];
  const rule = `--verb=${verbs.join()} --resource=${qualified}${name ? ` --resource-name=${name}` : ''}`;
  return fault(
    `the ServiceAccount ${account} may not ${verbs.join(', ')} ${target}`,
    `apply the manifests again, or run: ${kubectl} create ${kind} ${role} ${rule} && ` +
      `${kubectl} create ${kind}binding ${role} --${kind}=${role} --serviceaccount=${account}`,
  );
}
