import { configurationKinds, configurationsOf, REGISTRATION_GROUP } from './configurations.js';
import type { Webhook } from './webhook.js';

const RBAC = 'rbac.authorization.k8s.io';
/** The kubelet's port, which managed control planes may reach on any node. */
const PORT = 10250;

export interface Installation {
  /** The program's. */
  readonly name: string;
  readonly image: string;
  readonly namespace: string;
  readonly createsNamespace: boolean;
}

/** All that runs admission webhooks in a cluster, in the order in which to apply it. */
export function manifestsOf(webhooks: readonly Webhook[], installation: Installation): object[] {
  const { namespace, createsNamespace } = installation;
  const name = `${installation.name}-webhooks`;
  const metadata = { name, namespace };
  const labels = { 'app.kubernetes.io/name': name };
  const grant = (kind: 'Role' | 'ClusterRole', apiGroup: string, resources: string[], verb: string) => {
    const scoped = kind === 'Role' ? metadata : { name };
    const rules = [{ apiGroups: [apiGroup], resources, resourceNames: [name], verbs: ['get', 'list', 'watch', verb] }];
    const binding = { roleRef: { apiGroup: RBAC, kind, name }, subjects: [{ kind: 'ServiceAccount', ...metadata }] };
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata: scoped, rules },
      { apiVersion: `${RBAC}/v1`, kind: `${kind}Binding`, metadata: scoped, ...binding },
    ];
  };
  const selector = { matchLabels: labels };
  const template = { metadata: { labels }, spec: podOf(installation, name, selector) };
  const ports = [{ name: 'https', port: 443, targetPort: 'https' }];
  return [
    ...(createsNamespace ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }] : []),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    // Empty here. The servers keep their CA and their certificate in it.
    { apiVersion: 'v1', kind: 'Secret', metadata },
    ...grant('Role', '', ['secrets'], 'update'),
    ...grant(
      'ClusterRole',
      REGISTRATION_GROUP,
      configurationKinds(webhooks).map(({ plural }) => plural),
      'patch',
    ),
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { replicas: 2, selector, template } },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    },
    ...configurationsOf(webhooks, { name, namespace, clientConfig: (path) => ({ service: { ...metadata, path } }) }),
  ];
}

function podOf({ image, namespace }: Installation, name: string, labelSelector: object): object {
  const probe = (path: string, settings: object) => ({
    httpGet: { scheme: 'HTTPS', port: 'https', path },
    ...settings,
  });
  const container = {
    name: 'webhooks',
    image,
    args: [
      'webhooks',
      `--secure-port=${PORT}`,
      `--serving-secret=${namespace}/${name}`,
      `--serving-service=${namespace}/${name}`,
      '--shutdown-delay-duration=5s',
    ],
    envFrom: [{ secretRef: { name: `${name}-flags`, optional: true } }],
    ports: [{ name: 'https', containerPort: PORT }],
    resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '512Mi' } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    startupProbe: probe('/livez', { periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150 }),
    livenessProbe: probe('/livez', { timeoutSeconds: 10, failureThreshold: 6 }),
    readinessProbe: probe('/readyz', { periodSeconds: 2, timeoutSeconds: 5 }),
  };
  return {
    serviceAccountName: name,
    terminationGracePeriodSeconds: 60,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    topologySpreadConstraints: [
      { topologyKey: 'kubernetes.io/hostname', maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway', labelSelector },
    ],
    containers: [container],
  };
}
