import type { Cluster } from '../cluster/follow.js';
import type { Logger } from '../machinery/logger.js';
import type { Kind } from '../machinery/scheme/kind.js';
import type { HealthCheck } from './health.js';
import { followServingCertificate } from './listener/follow-certificate.js';
import { loadServingCertificate, type ServingCertificate } from './listener/serving-certificate.js';
import type { ServerOptions } from './options.js';

/** Where the serving certificate comes from, now and after each renewal. */
export interface CertificateSource {
  current(): ServingCertificate;
  onChange(listener: (certificate: ServingCertificate) => void): void;
  readonly readiness: readonly HealthCheck[];
  close(): void;
}

interface Surroundings {
  readonly cluster: Cluster;
  readonly kinds: readonly Kind[];
  /** Gives up the wait for the Secret. */
  readonly signal: AbortSignal;
}

export async function openCertificateSource(
  options: ServerOptions,
  { cluster, kinds, signal }: Surroundings,
): Promise<CertificateSource> {
  const { servingSecret: secret, servingService: service, tlsCertFile, tlsPrivateKeyFile } = options;
  if (secret === undefined && service === undefined) return certificateFromFiles(options, cluster.log);
  if (secret === undefined || service === undefined)
    throw new Error('--serving-secret and --serving-service must be given together');
  if (tlsCertFile ?? tlsPrivateKeyFile) throw new Error('give either --serving-secret or --tls-cert-file, not both');

  const apiServices = [
    ...new Set(kinds.flatMap(({ group, versions }) => versions.map(({ name }) => `${name}.${group}`))),
  ];
  const { provisionCertificate } = await import('./tls/provision.js');
  const provisioned = await provisionCertificate({ cluster, secret, service, apiServices, signal });
  return {
    current: () => provisioned.certificate,
    onChange: (listener) => provisioned.onChange(listener),
    readiness: [{ name: 'serving-certificate', passes: () => provisioned.isPublished() }],
    close: () => provisioned.close(),
  };
}

export async function certificateFromFiles(options: ServerOptions, log: Logger): Promise<CertificateSource> {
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
