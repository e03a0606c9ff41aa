import { Authority } from './authority.js';
import type { StateDir } from './state-dir.js';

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
