import { serviceAccountGroups } from '../../../../machinery/user-info.js';
import { apiServiceNames } from '../../../cluster/api-services.js';
import { accountOf, grantOf, qualified, type Need } from '../../../cluster/grant.js';
import { fault, ok, orElse, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';
import type { Workload } from '../workload.js';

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

const FLOW_CONTROL = ['flowschemas', 'prioritylevelconfigurations'].map((resource) =>
  reading(resource, 'flowcontrol.apiserver.k8s.io'),
);

const API_SERVICES = { group: 'apiregistration.k8s.io', resource: 'apiservices' };
const REGISTRATION: Need[] = [SERVICES, NAMESPACES, { ...API_SERVICES, verbs: READ }];
const CRDS: Need = { verbs: ['get', 'list'], group: 'apiextensions.k8s.io', resource: 'customresourcedefinitions' };

const BY_PLUGIN: Record<string, Need[]> = {
  NamespaceLifecycle: [NAMESPACES],
  // Even while the cluster has this API off, since an upgrade turns it on.
  MutatingAdmissionPolicy: [
    NAMESPACES,
    reading('mutatingadmissionpolicies', ADMISSION),
    reading('mutatingadmissionpolicybindings', ADMISSION),
  ],
  MutatingAdmissionWebhook: [NAMESPACES, SERVICES, reading('mutatingwebhookconfigurations', ADMISSION)],
  ValidatingAdmissionPolicy: [
    NAMESPACES,
    reading('validatingadmissionpolicies', ADMISSION),
    reading('validatingadmissionpolicybindings', ADMISSION),
  ],
  ValidatingAdmissionWebhook: [NAMESPACES, SERVICES, reading('validatingwebhookconfigurations', ADMISSION)],
  ResourceQuota: [reading('resourcequotas'), { verbs: ['patch'], resource: 'resourcequotas', subresource: 'status' }],
};

/** Asks the cluster whether the server's account may do all that its flags call for. */
export async function checkPermissions(installation: Installation): Promise<Finding[]> {
  const workload = await installation.workload();
  // One need at a time: each review in flight costs a connection of its own.
  const faults: Finding[] = [];
  for (const need of new Set(needsOf(workload, installation))) {
    const unmet = await unmetPart(need, installation);
    if (unmet)
      faults.push(fault(lackOf(unmet, workload), `apply the manifests again, or run: ${grantOf(unmet, workload)}`));
  }
  return orElse(faults, ok(`${userOf(workload)} may do all that the server's flags call for`));
}

const userOf = (workload: Workload): string => `system:serviceaccount:${accountOf(workload)}`;

export const isEnabled = (plugin: string, workload: Workload): boolean =>
  !workload.flagValues('disable-admission-plugins').some((list) => list.split(',').includes(plugin));

/** The need with only the verbs that the server's account lacks. Undefined if it has them all. */
export async function unmetPart({ verbs, ...target }: Need, installation: Installation): Promise<Need | undefined> {
  const workload = await installation.workload();
  const user = userOf(workload);
  const groups = [...serviceAccountGroups(workload.namespace), 'system:authenticated'];
  const allowed = await Promise.all(
    verbs.map((verb) => installation.isAllowed({ user, groups, resourceAttributes: { ...target, verb } })),
  );
  const denied = verbs.filter((_, index) => !allowed[index]);
  return denied.length > 0 ? { ...target, verbs: denied } : undefined;
}

function needsOf(workload: Workload, { kinds, servesCrds }: Installation): Need[] {
  const apiServices = apiServiceNames(kinds);
  const admission = Object.entries(BY_PLUGIN).flatMap(([plugin, needs]) => (isEnabled(plugin, workload) ? needs : []));
  const needs = [...DELEGATION, ...FLOW_CONTROL, ...admission];

  const onEach = (verbs: string[]) => apiServices.map((name) => ({ ...API_SERVICES, verbs, name }));
  if (workload.objectNamedBy('register-service')) {
    needs.push(...REGISTRATION, ...(servesCrds ? [CRDS] : []), ...onEach(['create', 'patch', 'delete']));
    needs.push({ verbs: ['get'], group: 'networking.k8s.io', resource: 'ipaddresses' });
  }
  const owner = workload.flag('register-owner');
  if (owner) needs.push({ verbs: ['get'], group: 'rbac.authorization.k8s.io', resource: 'clusterroles', name: owner });
  const backups = workload.objectNamedBy('backup-record');
  if (backups) needs.push({ verbs: ['get'], resource: 'configmaps', ...backups });
  const secret = workload.objectNamedBy('serving-secret');
  if (secret) {
    needs.push({ verbs: [...READ, 'update'], resource: 'secrets', ...secret });
    needs.push(...onEach([...READ, 'patch']));
  }
  const record = workload.objectNamedBy('store-record');
  if (record) needs.push({ verbs: [...READ, 'update'], resource: 'configmaps', ...record });
  return needs;
}

export function lackOf(need: Need, workload: Workload): string {
  const target = [qualified(need), [need.namespace, need.name].filter(Boolean).join('/')].join(' ').trim();
  return `the ServiceAccount ${accountOf(workload)} may not ${need.verbs.join(', ')} ${target}`;
}
