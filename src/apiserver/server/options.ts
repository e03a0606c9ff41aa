import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { AuditOptions } from '../audit/open-auditor.js';
import { AUDIT_WEBHOOK_DEFAULTS } from '../audit/webhook.js';
import type { CertificateOptions } from '../certificates/source.js';
import { DEFAULT_LIMITS } from '../storage/limits.js';
import type { StoreRecordOptions } from '../store-identity/keep-to-recorded-store.js';
import type { FlagTexts } from './flag-values.js';

/** How to run a server. Each field is a flag of `serve`, and `commands/serve-flags.ts` says what it means. */
export interface ServerOptions extends CertificateOptions, StoreRecordOptions, AuditOptions {
  /** For the definition's own flags. */
  readonly flags: FlagTexts;
  readonly standalone: boolean;
  readonly securePort: number;
  readonly tlsMinVersion: 'TLSv1.2' | 'TLSv1.3';
  readonly storagePasswordFile?: string;
  readonly storageQuotaBytes?: number;
  readonly storageQuotaPercent: number;
  readonly namespaceStorageQuotaBytes?: number;
  readonly storageCacheBytes?: number;
  readonly storageHistoryMs: number;
  readonly maxObjectBytes?: number;
  readonly crds: readonly string[];
  readonly encryptionProviderConfig?: string;

  readonly registerOwner?: string;
  readonly backupRecord?: NamespacedName;
  readonly kubeconfig?: string;
  readonly authenticationKubeconfig?: string;
  readonly authorizationKubeconfig?: string;
  readonly enableAdmissionPlugins: readonly string[];
  readonly disableAdmissionPlugins: readonly string[];
  readonly admissionControlConfigFile?: string;

  readonly requestTimeoutMs: number;
  readonly maxRequestsInflight: number;
  readonly maxMutatingRequestsInflight: number;
  readonly maxWatches: number;
  readonly corsAllowedOrigins: readonly RegExp[];
  readonly shutdownDelayMs: number;

  readonly tracingConfigFile?: string;
  readonly enableLogsHandler: boolean;
  readonly verbosity: number;
}

export const DEFAULT_OPTIONS: ServerOptions = {
  flags: {},
  crds: [],
  standalone: false,
  bindAddress: '0.0.0.0',
  securePort: 8443,
  certDir: 'apiserver.local.config/certificates',
  tlsMinVersion: 'TLSv1.2',
  storage: 'level:apiserver.local.config/data',
  storageQuotaPercent: DEFAULT_LIMITS.quotaPercent,
  storageHistoryMs: DEFAULT_LIMITS.historyMs,
  enableAdmissionPlugins: [],
  disableAdmissionPlugins: [],
  requestTimeoutMs: 60_000,
  maxRequestsInflight: 400,
  maxMutatingRequestsInflight: 200,
  maxWatches: 10_000,
  corsAllowedOrigins: [],
  shutdownDelayMs: 0,
  auditLogMaxsize: 100,
  auditLogMaxbackup: 10,
  auditLogMaxage: 0,
  ...AUDIT_WEBHOOK_DEFAULTS,
  enableLogsHandler: false,
  verbosity: 0,
};
