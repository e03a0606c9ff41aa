import type { Logger } from '../../machinery/logger.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../cluster/follow.js';
import type { HealthCheck } from '../endpoints/health.js';
import { followServingCertificate, loadServingCertificate, type ServingCertificate } from './files.js';
import type { CaHolder } from './secret/ca-holder.js';

export interface CertificateOptions {
  readonly bindAddress: string;
  readonly certDir: string;
  readonly tlsCertFile?: string;
  readonly tlsPrivateKeyFile?: string;
  readonly servingSecret?: NamespacedName;
  readonly servingService?: NamespacedName;
  readonly registerService?: NamespacedName;
}

/** Where the serving certificate comes from, now and after each renewal. */
export interface CertificateSource {
  current(): ServingCertificate;
  onChange(listener: (certificate: ServingCertificate) => void): void;
  readonly readiness: readonly HealthCheck[];
  close(): void;
}

interface Dependencies {
  readonly cluster: Cluster;
  readonly holders: readonly CaHolder[];
  /** Gives up the wait for the Secret. */
  readonly signal: AbortSignal;
}

export async function openCertificateSource(
  options: CertificateOptions,
  { cluster, holders, signal }: Dependencies,
): Promise<CertificateSource> {
  const { servingSecret: secret, servingService: service, tlsCertFile, tlsPrivateKeyFile } = options;
  if (secret === undefined && service === undefined) return certificateFromFiles(options, cluster.log);
  if (secret === undefined || service === undefined)
    throw new Error('--serving-secret and --serving-service must be given together');
  if (tlsCertFile ?? tlsPrivateKeyFile) throw new Error('give either --serving-secret or --tls-cert-file, not both');

  const skipsOthers = options.registerService !== undefined;
  const { provisionCertificate } = await import('./secret/provision.js');
  const provisioned = await provisionCertificate({ cluster, secret, service, holders, skipsOthers, signal });
  return {
    current: () => provisioned.certificate,
    onChange: (listener) => provisioned.onChange(listener),
    readiness: [{ name: 'serving-certificate', passes: () => provisioned.isPublished() }],
    close: () => provisioned.close(),
  };
}

export async function certificateFromFiles(options: CertificateOptions, log: Logger): Promise<CertificateSource> {
  const { tlsCertFile: certFile, tlsPrivateKeyFile: keyFile, certDir, bindAddress } = options;
  const files = { certFile, keyFile, certDir, bindAddress };
  const listeners: ((certificate: ServingCertificate) => void)[] = [];
  let current = await loadServingCertificate(files);
  const follower = followServingCertificate(files, current, log, (next) => {
    current = next;
    for (const listener of listeners) listener(next);
  });
  return {
    current: () => current,
    onChange: (listener) => void listeners.push(listener),
    readiness: [],
    close: () => follower.close(),
  };
}
