import { createHash, type X509Certificate } from 'node:crypto';
import { chainProblem } from '../../client/connection/certificate-chain.js';
import { isList, valueAt } from '../../machinery/json.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { AuthenticationConfig, IdentityHeaders } from '../cluster/authentication-config.js';

/** What a connection's certificate proves. Where one CA serves both purposes, it can prove both. */
export interface Peer {
  /** Set for a front proxy: where it names the user. */
  readonly identityHeaders?: IdentityHeaders;
  /** Set for a holder of a client certificate. */
  readonly user?: UserInfo;
  /** Set if either check failed. Such a caller is never taken for an anonymous one. */
  readonly refusal?: string;
}

const UID_ATTRIBUTE = '1.3.6.1.4.1.57683.2';
const CREDENTIAL_ID = 'authentication.kubernetes.io/credential-id';

export function verifyPeer(
  chain: readonly X509Certificate[],
  config: AuthenticationConfig | undefined,
  nowMs: number,
): Peer {
  const [leaf] = chain;
  if (leaf === undefined) return {};
  if (config === undefined) return { refusal: "the cluster's client CAs are not loaded yet" };

  const subject = subjectOf(leaf);
  const asProxy = verifyAsProxy(chain, subject, config, nowMs);
  const asClient = verifyAsClient(chain, subject, config, nowMs);
  const refusals = [
    ...(asProxy.refusal ? [`as a front proxy, ${asProxy.refusal}`] : []),
    ...(asClient.refusal ? [`as a client, ${asClient.refusal}`] : []),
  ];
  return { identityHeaders: asProxy.identityHeaders, user: asClient.user, refusal: refusals.join('; ') || undefined };
}

interface Subject {
  readonly commonName: string;
  readonly organizations: string[];
  readonly uids: string[];
  readonly sha256: string;
}

type Verifier = (
  chain: readonly X509Certificate[],
  subject: Subject,
  config: AuthenticationConfig,
  nowMs: number,
) => Peer;

const verifyAsProxy: Verifier = (chain, { commonName }, { frontProxyCas, frontProxyNames, headers }, nowMs) => {
  if (frontProxyCas.length === 0) return {};
  const refusal = chainProblem(chain, frontProxyCas, nowMs, 'client');
  if (refusal !== undefined) return { refusal };
  if (frontProxyNames.length === 0 || frontProxyNames.includes(commonName)) return { identityHeaders: headers };
  return { refusal: `the name ${JSON.stringify(commonName)} is not allowed` };
};

const verifyAsClient: Verifier = (chain, { commonName, organizations, uids, sha256 }, { clientCas }, nowMs) => {
  if (clientCas.length === 0) return {};
  const refusal = chainProblem(chain, clientCas, nowMs, 'client');
  if (refusal !== undefined) return { refusal };
  if (!commonName) return {};
  if (uids.length > 1 || uids[0] === '') return { refusal: 'the certificate has an empty UID, or several' };
  const extra = { [CREDENTIAL_ID]: [`X509SHA256=${sha256}`] };
  return { user: { username: commonName, uid: uids[0], groups: organizations, extra } };
};

function subjectOf(certificate: X509Certificate): Subject {
  const { subject } = certificate.toLegacyObject();
  // An attribute is a string when it has one value, and a list when it has several.
  const valuesOf = (attribute: string): string[] => {
    const found = valueAt(subject, [attribute]);
    return (isList(found) ? found : [found]).filter((value) => typeof value === 'string');
  };
  return {
    // Of several, kube-apiserver takes the last.
    commonName: valuesOf('CN').at(-1) ?? '',
    organizations: valuesOf('O'),
    uids: valuesOf(UID_ATTRIBUTE),
    sha256: createHash('sha256').update(certificate.raw).digest('hex'),
  };
}
