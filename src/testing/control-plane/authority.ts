import { issueCertificate, type KeyPair } from '../../apiserver/certificates/issue.js';
import type { StateDir } from './state-dir.js';

export type { KeyPair };

const LIFETIME_MS = 10 * 365 * 86_400_000;

export interface CertificateRequest {
  /** To Kubernetes, the user's name. */
  readonly commonName: string;
  /** To Kubernetes, the user's groups. */
  readonly organizations?: readonly string[];
  /** The names and addresses of a server. Without any, the certificate is a client's. */
  readonly hosts?: readonly string[];
}

/** A certificate authority. */
export class Authority implements KeyPair {
  readonly cert: string;
  readonly key: string;

  static async create(commonName: string): Promise<Authority> {
    return new Authority(await issueCertificate({ usage: 'ca', commonName, lifetimeMs: LIFETIME_MS }));
  }

  constructor({ cert, key }: KeyPair) {
    this.cert = cert;
    this.key = key;
  }

  issue(request: CertificateRequest): Promise<KeyPair> {
    const usage = request.hosts?.length ? 'server' : 'client';
    return issueCertificate({ ...request, usage, issuer: this, lifetimeMs: LIFETIME_MS });
  }
}

/** The only name that the front proxy's certificate may have. */
export const FRONT_PROXY_NAME = 'front-proxy-client';

export interface Authorities {
  /** Signs the certificates of kube-apiserver and of aggregated servers. */
  readonly serving: Authority;
  /** Signs users' certificates. */
  readonly client: Authority;
  /** Signs the certificate that makes identity headers believed. */
  readonly frontProxy: Authority;
}

/** An authority that lasts from run to run, so that kubeconfigs and tokens do too. */
export async function keepAuthority(state: StateDir, name: string) {
  const { certFile, keyFile, ...pair } = await state.keepKeyPair(name, () => Authority.create(name));
  return { authority: new Authority(pair), certFile, keyFile };
}
