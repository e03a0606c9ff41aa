import type { Logger } from '../../../machinery/logger.js';
import type { AdmissionPlugin } from '../../admission/plugin.js';
import type { Quotas } from '../../admission/plugins/quotas.js';
import type { PluginContext } from '../../admission/standard-plugin.js';
import type { Authenticator } from '../../auth/authenticator.js';
import type { Authorizer } from '../../auth/authorizer.js';
import type { CertificateSource } from '../../certificates/source.js';
import type { Cluster } from '../../cluster/follow.js';
import type { Filter } from '../../endpoints/exchange.js';
import type { HealthCheck } from '../../endpoints/health.js';
import type { Classify } from '../../fairness/flows.js';
import type { NamespaceSource } from '../../registry/namespaces/namespace-guard.js';
import type { RecordedStore } from '../../store-identity/keep-to-recorded-store.js';
import type { ApiDefinition } from '../api-definition.js';
import type { Closers } from '../closers.js';
import type { FrontProxyTrust } from '../listener/connections.js';
import type { OpenStore } from '../open-store.js';
import type { ServerOptions } from '../options.js';

/** What differs between a server in a cluster and one that stands alone. */
export interface Host {
  readonly cluster?: Cluster;
  readonly certificates: CertificateSource;
  guardStore(opened: OpenStore): RecordedStore;
  startAccessControl(observer: PluginContext['observer']): AccessControl;
  /** They answer ahead of the API's own. */
  readonly endpoints: readonly Filter[];
  /** They pass once the server has been announced. */
  readonly readiness?: readonly HealthCheck[];
  /** Called once the server listens. */
  announce(server: Listening): Promise<void>;
}

export interface Listening {
  readonly port: number;
  /** By every check but the host's own. */
  readonly isReady: () => boolean;
  /** Tells the groups that have been moved out of it. */
  readonly hasLeft: (group: string) => boolean;
}

/** Who decides whether a request may go ahead. */
export interface AccessControl {
  readonly trust: FrontProxyTrust;
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
  readonly plugins: readonly AdmissionPlugin[];
  /** Sorts requests into flows, if the host has rules for that. */
  readonly classify?: Classify;
  /** Those that objects must be in, if the host has any. */
  readonly namespaces?: NamespaceSource | undefined;
  /** Those whose `status.used` the server keeps true. */
  readonly quotas?: Quotas | undefined;
  readonly readiness: readonly HealthCheck[];
}

export interface HostSetup {
  readonly api: ApiDefinition;
  readonly options: ServerOptions;
  readonly log: Logger;
  /** Gives up a start that is waiting. */
  readonly signal: AbortSignal;
  /** Takes all that the host opens. */
  readonly closers: Closers;
}
