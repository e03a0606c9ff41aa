import { listAt, stringAt } from '../../client/fields.js';
import { isRecord, withValueAt } from '../../machinery/json.js';
import type { CaHolder } from '../certificates/secret/ca-holder.js';
import type { AdmissionWebhook } from './admission-webhook.js';
import { isAdmission, pathOf, type Webhook } from './webhook.js';

export const REGISTRATION_GROUP = 'admissionregistration.k8s.io';
const KINDS = { mutating: 'MutatingWebhookConfiguration', validating: 'ValidatingWebhookConfiguration' };

/** The network, DNS and the nodes' heartbeats are written there, and the webhook's own pods cannot run without them. */
const SYSTEM_NAMESPACES = ['kube-system', 'kube-node-lease'];
/** Its own writes, such as the endpoints of the Service `kubernetes`, are how a pod reaches it at all. */
const NOT_KUBE_APISERVER = {
  name: 'not-kube-apiserver',
  expression: "request.userInfo.username != 'system:apiserver'",
};

export interface Placement {
  /** Of both configurations. */
  readonly name: string;
  /** Where the webhook's own pods run. */
  readonly namespace: string;
  readonly clientConfig: (path: string) => object;
}

export function groupAndVersionOf(apiVersion: string): [group: string, version: string] {
  const slashAt = apiVersion.indexOf('/');
  return [apiVersion.slice(0, Math.max(0, slashAt)), apiVersion.slice(slashAt + 1)];
}

/** Both kinds of configuration, each with its members. */
export const configurationKinds = (webhooks: readonly Webhook[]) =>
  Object.entries(KINDS).map(([type, kind]) => ({
    kind,
    plural: `${kind.toLowerCase()}s`,
    members: webhooks.filter(isAdmission).filter((webhook) => webhook.type === type),
  }));

/** An empty one too, so that applying them removes a last webhook that is no longer served. */
export const configurationsOf = (webhooks: readonly Webhook[], placement: Placement): object[] =>
  configurationKinds(webhooks).map(({ kind, members }) => ({
    apiVersion: `${REGISTRATION_GROUP}/v1`,
    kind,
    metadata: { name: placement.name },
    webhooks: members.map((webhook) => entryOf(webhook, placement)),
  }));

function entryOf(webhook: AdmissionWebhook, { namespace, clientConfig }: Placement): object {
  const { hook, objectType, resources, operations } = webhook;
  const { namespaceSelector = {}, matchConditions = [] } = hook;
  const [group, version] = groupAndVersionOf(objectType.apiVersion);
  const exempt = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [namespace, ...SYSTEM_NAMESPACES] };
  return {
    name: hook.name,
    clientConfig: clientConfig(pathOf(webhook)),
    rules: [{ apiGroups: [group], apiVersions: [version], resources, operations }],
    namespaceSelector: {
      ...namespaceSelector,
      matchExpressions: [exempt, ...(namespaceSelector.matchExpressions ?? [])],
    },
    objectSelector: hook.objectSelector,
    matchConditions: [NOT_KUBE_APISERVER, ...matchConditions],
    failurePolicy: hook.failurePolicy ?? 'Fail',
    timeoutSeconds: hook.timeoutSeconds,
    sideEffects: hook.sideEffects ?? 'None',
    reinvocationPolicy: webhook.type === 'mutating' ? webhook.hook.reinvocationPolicy : undefined,
    admissionReviewVersions: ['v1'],
  };
}

/** The configurations, as objects in which the server keeps its CA. */
export const caHoldersOf = (webhooks: readonly Webhook[], name: string): CaHolder[] =>
  configurationKinds(webhooks)
    .filter(({ members }) => members.length > 0)
    .map(({ kind, plural }) => ({
      kind,
      resource: { group: REGISTRATION_GROUP, version: 'v1', plural },
      name,
      clientsIn: (object) =>
        listAt(object, 'webhooks').map((entry) => ({
          service: ['namespace', 'name'].map((field) => stringAt(entry, 'clientConfig', 'service', field)).join('/'),
          caBundle: stringAt(entry, 'clientConfig', 'caBundle'),
        })),
      patchFor: (object, caBundle) => ({
        webhooks: listAt(object, 'webhooks')
          .filter(isRecord)
          .map((entry) => withValueAt(entry, ['clientConfig', 'caBundle'], caBundle)),
      }),
    }));
