import { X509Certificate } from 'node:crypto';
import { hasCode } from '../../client/api-error.js';
import type { ClusterClient } from '../../client/cluster-client.js';
import { stringAt, stringsAt } from '../../client/fields.js';
import { Informer } from '../../client/informer.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Logger } from '../../machinery/logger.js';

/** Whom the cluster tells its extension servers to believe. */
export interface AuthenticationConfig {
  readonly clientCas: readonly X509Certificate[];
  readonly frontProxyCas: readonly X509Certificate[];
  /** The common names that a front proxy may have. Empty means any. */
  readonly frontProxyNames: readonly string[];
  readonly headers: IdentityHeaders;
}

/** Where a front proxy puts the user's identity. All are in lower case. */
export interface IdentityHeaders {
  readonly username: readonly string[];
  readonly uid: readonly string[];
  readonly group: readonly string[];
  readonly extraPrefixes: readonly string[];
}

const NAMESPACE = 'kube-system';
const NAME = 'extension-apiserver-authentication';
export const AUTHENTICATION_CONFIG_PATH = `/api/v1/namespaces/${NAMESPACE}/configmaps/${NAME}`;
const MISSING_ROLE =
  "this server may not read the cluster's client CAs: kubectl create rolebinding NAME -n kube-system --role=extension-apiserver-authentication-reader --serviceaccount=NAMESPACE:ACCOUNT";
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** Reports each usable version of the ConfigMap. Its deletion changes nothing: kube-apiserver writes it again. */
export function followAuthenticationConfig(
  client: ClusterClient,
  log: Logger,
  onConfig: (config: AuthenticationConfig) => void,
): { close(): void } {
  const configMap = `${NAMESPACE}/${NAME}`;
  const informer: Informer<AuthenticationConfig> = new Informer({
    client,
    path: `/api/v1/namespaces/${NAMESPACE}/configmaps`,
    // The standard Role covers this one name, and a list is authorized by name only through this selector.
    selectors: { fieldSelector: `metadata.name=${NAME}` },
    parse: parseAuthenticationConfig,
    onChange({ after }) {
      if (after === undefined) return;
      onConfig(after);
      const counts = { clientCas: after.clientCas.length, frontProxyCas: after.frontProxyCas.length };
      log.info({ configMap, ...counts }, "loaded the cluster's client CAs");
      if (counts.frontProxyCas > 0) return;
      log.warn({ configMap }, 'the cluster has no front-proxy CA: give kube-apiserver --requestheader-client-ca-file');
    },
    onSync() {
      if (informer.get(NAME, NAMESPACE)) return;
      log.warn({ configMap }, 'waiting for kube-apiserver to publish its client CAs');
    },
    onError(err) {
      if (hasCode(err, 403)) log.error({ err, configMap }, MISSING_ROLE);
      else log.warn({ err, configMap }, "cannot follow the cluster's client CAs; retrying");
    },
  });
  return informer;
}

export function parseAuthenticationConfig(configMap: unknown): AuthenticationConfig {
  const read = <T>(key: string, parse: (text: string) => T[]): T[] => {
    try {
      const text = stringAt(configMap, 'data', key).trim();
      return text ? parse(text) : [];
    } catch (error) {
      throw new Error(`${key}: ${messageOf(error)}`, { cause: error });
    }
  };
  const headers = (key: string) => read(key, parseNames).map((name) => name.trim().toLowerCase());
  return {
    clientCas: read('client-ca-file', parseCertificates),
    frontProxyCas: read('requestheader-client-ca-file', parseCertificates),
    frontProxyNames: read('requestheader-allowed-names', parseNames),
    headers: {
      username: headers('requestheader-username-headers'),
      uid: headers('requestheader-uid-headers'),
      group: headers('requestheader-group-headers'),
      extraPrefixes: headers('requestheader-extra-headers-prefix'),
    },
  };
}

function parseNames(json: string): string[] {
  const value: unknown = JSON.parse(json);
  return stringsAt({ value }, 'value');
}

export function parseCertificates(pem: string): X509Certificate[] {
  const blocks = pem.match(PEM_CERTIFICATE);
  if (blocks === null) throw new Error('it holds no PEM certificate');
  return blocks.map((block) => new X509Certificate(block));
}
