import type { ClusterConfig } from '../../client/cluster-config.js';
import type { RotatingCredentials } from '../../client/credentials.js';
import type { GroupResource } from '../../machinery/errors/status.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Cluster } from '../cluster/follow.js';
import type { Namespaces } from '../cluster/namespaces.js';
import type { AdmissionRequest } from '../registry/admission.js';
import type { AdmissionPlugin } from './plugin.js';
import type { Quotas } from './plugins/quotas.js';

/** One of Kubernetes' own plugins. It follows objects in the cluster, so it is started only if it is enabled. */
export interface StandardPlugin {
  readonly name: string;
  start(context: PluginContext): RunningPlugin;
}

export interface RunningPlugin extends Omit<AdmissionPlugin, 'name'> {
  /** Whether it has seen the cluster's objects. Until then the server is not ready, and the chain refuses writes. */
  hasSynced(): boolean;
  /** Set by the plugin that enforces them. */
  readonly quotas?: Quotas;
  close(): void;
}

export interface PluginContext {
  readonly cluster: Cluster;
  readonly namespaces: Pick<Namespaces, 'get'>;
  /** All that the server serves. */
  readonly kinds: readonly Kind[];
  /** For CEL's `authorizer`. Rejects if there is no decision. */
  readonly isAllowed: (
    user: UserInfo,
    info: RequestInfo,
    signal: AbortSignal,
  ) => Promise<{ allowed: boolean; reason: string }>;
  readonly observer: AdmissionObserver;
  /** What `--admission-control-config-file` says, if it is given. */
  readonly configuration?: AdmissionConfiguration | undefined;
}

export interface AdmissionConfiguration {
  /** The objects in files of one resource of admissionregistration.k8s.io, if its plugin has a directory. */
  manifestsOf(plural: string): Manifests | undefined;
  loginsOf(plugin: string): WebhookLogins | undefined;
  /** The name of a quota, such as `count/shelves.example.com`, without which no such object may be created. */
  requiredQuota(resource: GroupResource): string | undefined;
}

/** Who to be towards the webhook at `HOST:PORT`, if anyone. */
export type WebhookLogins = (hostAndPort: string) => WebhookLogin | undefined;

export interface WebhookLogin extends Pick<ClusterConfig, 'impersonate'> {
  readonly credentials: RotatingCredentials;
}

export interface Manifests {
  /** Valid objects, as they were written: no defaults are filled in. */
  objects(): readonly unknown[];
  /** Returns the function that removes the listener. */
  onReload(listener: () => void): () => void;
}

/** Hears of each call to a webhook, check of a policy and load of manifests, for the metrics. */
export interface AdmissionObserver {
  webhookCalled(call: WebhookCall): void;
  policyChecked(check: PolicyCheck): void;
  mutationEvaluated(mutation: Omit<PolicyCheck, 'action'>): void;
  manifestsLoaded(load: ManifestLoad): void;
}

export interface ManifestLoad {
  readonly plugin: string;
  readonly status: 'success' | 'failure';
  /** Of the files that are in force. */
  readonly hash: string;
}

export interface WebhookCall {
  readonly name: string;
  readonly type: 'admit' | 'validating';
  readonly operation: AdmissionRequest['operation'];
  /** `failed-open` and `failed-closed` are calls that got no usable answer. */
  readonly outcome: 'allowed' | 'denied' | 'failed-open' | 'failed-closed';
  /** The HTTP status that stands for the outcome. */
  readonly code: number;
  readonly seconds: number;
}

export interface PolicyCheck {
  readonly policy: string;
  readonly binding: string;
  readonly action: 'allow' | 'deny' | 'warn' | 'audit';
  readonly errorType: 'no_error' | 'compile_error' | 'invalid_error' | 'out_of_budget';
  readonly seconds: number;
}
