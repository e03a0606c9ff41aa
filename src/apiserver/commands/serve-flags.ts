import { Option } from 'commander';
import { crdFlag } from './crd-flag.js';
import {
  byteCount,
  durationMsFrom,
  flag,
  type FlagParser,
  integerBetween,
  ipAddress,
  listOf,
  namespacedName,
  objectSize,
  oneOf,
  originPattern,
  perSecond,
  refusedBecause,
  storageFlags,
} from './flags.js';

const text: FlagParser<string> = (value) => value;
const boolean = oneOf({ true: true, false: false });
const count = integerBetween(0, 1_000_000);
const positive = integerBetween(1, 1_000_000);

/** The names and forms are upstream's wherever upstream has the flag. */
// prettier-ignore
export const serveFlags = (): Option[] => [
  flag('standalone', '--standalone [boolean]', 'serve with no cluster, on loopback, and write admin.kubeconfig to --cert-dir', boolean)
    .preset('true'),
  crdFlag(),
  flag('securePort', '--secure-port <port>', 'the port to serve HTTPS on; 0 takes any free one', integerBetween(0, 65_535)),
  flag('bindAddress', '--bind-address <ip>', 'the address to listen on', ipAddress),
  flag('certDir', '--cert-dir <dir>', 'where a self-signed certificate is kept, if none is given', text),
  flag('tlsCertFile', '--tls-cert-file <file>', 'the serving certificate, followed by its intermediates', text),
  flag('tlsPrivateKeyFile', '--tls-private-key-file <file>', "the serving certificate's key", text),
  flag('servingSecret', '--serving-secret <namespace/name>', 'a Secret in which to keep a CA and a certificate', namespacedName),
  flag('servingService', '--serving-service <namespace/name>', 'the Service that this certificate is for', namespacedName),
  flag('registerService', '--register-service <namespace/name>', 'the Service at which to register the groups that nothing else serves', namespacedName),
  flag('registerOwner', '--register-owner <name>', 'a ClusterRole to own those APIServices before Kubernetes 1.33', text),
  flag('tlsMinVersion', '--tls-min-version <version>', 'VersionTLS12 or VersionTLS13',
    oneOf({ VersionTLS12: 'TLSv1.2', VersionTLS13: 'TLSv1.3' } as const), 'VersionTLS12'),

  ...storageFlags(),
  flag('storageQuotaBytes', '--storage-quota <size>', 'the most to store, such as 2Gi, in place of a share of the disk', byteCount),
  flag('storageQuotaPercent', '--storage-quota-percent <percent>', 'the share of the room on its disk that a level store may fill', integerBetween(1, 100)),
  flag('namespaceStorageQuotaBytes', '--namespace-storage-quota <size>', 'the most to store for each namespace', byteCount),
  flag('storageCacheBytes', '--storage-cache-size <size>', 'memory for objects; by default 256Mi, or a quarter of the memory if less', byteCount),
  flag('storageHistoryMs', '--storage-history <duration>', 'how long watches can be resumed and lists continued', durationMsFrom(0), '5m'),
  flag('maxObjectBytes', '--max-object-size <size>', "the largest object, up to 64Mi, in place of each kind's own limit or 3Mi", objectSize),
  flag('storeRecord', '--store-record <namespace/name>', "a ConfigMap that records the cluster's store", namespacedName),
  flag('backupRecord', '--backup-record <namespace/name>', 'the ConfigMap in which the backup job reports, for /metrics', namespacedName),
  flag('nodeName', '--node-name <name>', 'the node whose disk a level store is on', text),

  flag('kubeconfig', '--kubeconfig <file>', "how to reach the cluster; by default, as the pod's service account", text),
  flag('authenticationKubeconfig', '--authentication-kubeconfig <file>', 'overrides --kubeconfig for tokens and CAs', text),
  flag('authorizationKubeconfig', '--authorization-kubeconfig <file>', 'overrides --kubeconfig for access reviews', text),
  flag('enableAdmissionPlugins', '--enable-admission-plugins <names>', 'plugins to run besides the default ones', listOf(String)),
  flag('disableAdmissionPlugins', '--disable-admission-plugins <names>', 'plugins not to run', listOf(String)),
  flag('admissionControlConfigFile', '--admission-control-config-file <file>', 'an apiserver.config.k8s.io/v1 AdmissionConfiguration', text),

  flag('requestTimeoutMs', '--request-timeout <duration>', 'the most time for a request that is no watch', durationMsFrom(1), '1m'),
  flag('maxRequestsInflight', '--max-requests-inflight <count>', 'reads at once; 0 for no limit', count),
  flag('maxMutatingRequestsInflight', '--max-mutating-requests-inflight <count>', 'writes at once; 0 for no limit', count),
  flag('maxWatches', '--max-watches <count>', 'open watches; 0 for no limit', count),
  flag('corsAllowedOrigins', '--cors-allowed-origins <patterns>', 'regular expressions for allowed origins', listOf(originPattern)),
  flag('shutdownDelayMs', '--shutdown-delay-duration <duration>', 'how long to go on serving, unready, after SIGTERM',
    durationMsFrom(0), '0s'),

  flag('auditPolicyFile', '--audit-policy-file <file>', 'an audit.k8s.io/v1 Policy', text),
  flag('auditLogPath', '--audit-log-path <file>', 'where audit events go; - for stdout', text),
  flag('auditLogMaxsize', '--audit-log-maxsize <megabytes>', 'the size at which the audit log is rotated; 0 for never', count),
  flag('auditLogMaxbackup', '--audit-log-maxbackup <count>', 'rotated audit logs to keep; 0 for all', count),
  flag('auditLogMaxage', '--audit-log-maxage <days>', 'how long to keep rotated audit logs; 0 for ever', count),
  flag('auditWebhookConfigFile', '--audit-webhook-config-file <file>', 'a kubeconfig whose server is sent the audit events', text),
  flag('auditWebhookMode', '--audit-webhook-mode <mode>', 'batch, blocking or blocking-strict',
    oneOf({ batch: 'batch', blocking: 'blocking', 'blocking-strict': 'blocking-strict' } as const)),
  flag('auditWebhookVersion', '--audit-webhook-version <version>', 'the version of the events', oneOf({ 'audit.k8s.io/v1': 'audit.k8s.io/v1' } as const)),
  flag('auditWebhookInitialBackoffMs', '--audit-webhook-initial-backoff <duration>', 'the wait before the first retry', durationMsFrom(0), '10s'),
  flag('auditWebhookBatchBufferSize', '--audit-webhook-batch-buffer-size <count>', 'events that may wait; further ones are lost', positive),
  flag('auditWebhookBatchMaxSize', '--audit-webhook-batch-max-size <count>', 'events in a batch', positive),
  flag('auditWebhookBatchMaxWaitMs', '--audit-webhook-batch-max-wait <duration>', 'how long a batch waits to fill up', durationMsFrom(0), '30s'),
  flag('auditWebhookBatchThrottleEnable', '--audit-webhook-batch-throttle-enable [boolean]', 'limit the rate of batches', boolean).preset('true'),
  flag('auditWebhookBatchThrottleQps', '--audit-webhook-batch-throttle-qps <rate>', 'batches a second', perSecond),
  flag('auditWebhookBatchThrottleBurst', '--audit-webhook-batch-throttle-burst <count>', 'batches at once after a quiet time', positive),
  flag('auditWebhookTruncateEnabled', '--audit-webhook-truncate-enabled [boolean]', 'apply the next two limits', boolean).preset('true'),
  flag('auditWebhookTruncateMaxBatchBytes', '--audit-webhook-truncate-max-batch-size <size>', 'a larger batch is split', byteCount),
  flag('auditWebhookTruncateMaxEventBytes', '--audit-webhook-truncate-max-event-size <size>',
    'a larger event loses its bodies, and is dropped if that is not enough', byteCount),
  flag('tracingConfigFile', '--tracing-config-file <file>', 'an apiserver.config.k8s.io/v1 TracingConfiguration', text),
  flag('enableLogsHandler', '--enable-logs-handler [boolean]', "serve the server's recent log at /logs", boolean).preset('true'),
  flag('verbosity', '-v, --v <level>', '2 adds debugging detail, and 3 a line for each request', integerBetween(0, 10)),

  new Option('--etcd-servers <urls>').hideHelp()
    .argParser(refusedBecause('This server does not use etcd. Choose its store with --storage.')),
];
