import type { NamespacedName } from '../machinery/meta/namespaced-name.js';

/** How to run a server. Each field is a flag of `serve`, and `commands/serve-flags.ts` says what it means. */
export interface ServerOptions {
  readonly standalone: boolean;
  readonly bindAddress: string;
  readonly securePort: number;
  readonly certDir: string;
  readonly tlsCertFile?: string;
  readonly tlsPrivateKeyFile?: string;
  readonly servingSecret?: NamespacedName;
  readonly servingService?: NamespacedName;
  readonly tlsMinVersion: 'TLSv1.2' | 'TLSv1.3';
  readonly storage: string;
  readonly storagePasswordFile?: string;
  readonly storageQuotaBytes?: number;
  readonly encryptionProviderConfig?: string;
  readonly storeRecord?: NamespacedName;
  readonly nodeName?: string;

  readonly kubeconfig?: string;
  readonly authenticationKubeconfig?: string;
  readonly authorizationKubeconfig?: string;
  readonly enableAdmissionPlugins: readonly string[];
  readonly disableAdmissionPlugins: readonly string[];

  readonly requestTimeoutMs: number;
  readonly maxRequestsInflight: number;
  readonly maxMutatingRequestsInflight: number;
  readonly corsAllowedOrigins: readonly RegExp[];
  readonly shutdownDelayMs: number;

  readonly auditPolicyFile?: string;
  /** `-` is stdout. */
  readonly auditLogPath?: string;
  /** In megabytes. 0 is the default size. */
  readonly auditLogMaxsize: number;
  /** 0 keeps any number of rotated files. */
  readonly auditLogMaxbackup: number;
  /** In days. 0 keeps rotated files of any age. */
  readonly auditLogMaxage: number;
  readonly enableLogsHandler: boolean;
  readonly verbosity: number;
}

export const DEFAULT_OPTIONS: ServerOptions = {
  standalone: false,
  bindAddress: '0.0.0.0',
  securePort: 8443,
  certDir: 'apiserver.local.config/certificates',
  tlsMinVersion: 'TLSv1.2',
  storage: 'level:apiserver.local.config/data',
  enableAdmissionPlugins: [],
  disableAdmissionPlugins: [],
  requestTimeoutMs: 60_000,
  maxRequestsInflight: 400,
  maxMutatingRequestsInflight: 200,
  corsAllowedOrigins: [],
  shutdownDelayMs: 0,
  auditLogMaxsize: 100,
  auditLogMaxbackup: 10,
  auditLogMaxage: 0,
  enableLogsHandler: false,
  verbosity: 0,
};
