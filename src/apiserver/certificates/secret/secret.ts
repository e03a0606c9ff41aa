import { createPrivateKey, randomBytes, X509Certificate } from 'node:crypto';
import { isRecord } from '../../../machinery/json.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import { issueCertificate, type KeyPair } from '../issue.js';
import { ClusterObject } from './cluster-object.js';
import {
  decodeBundle,
  decodeContent,
  encodeContent,
  isComplete,
  keyPem,
  type Leaf,
  type SecretContent,
  type ParsedKeyPair,
  type PartialContent,
} from './content.js';
import { planSecret, type Plan, type ObservedState } from './plan.js';

/** How the name of each CA that is made here begins. */
const AUTHORITY_PREFIX = 'apiserver-ca-';

export function secretObject(
  cluster: Cluster,
  { namespace, name }: NamespacedName,
  signal: AbortSignal,
): ClusterObject {
  const cures = {
    forbidden: `kubectl create role NAME -n ${namespace} --verb=get,list,watch,update --resource=secrets --resource-name=${name}, and bind it to the server's account`,
    missing: `kubectl create secret generic ${name} -n ${namespace}`,
  };
  const collectionPath = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
  return new ClusterObject(cluster, { collectionPath, name, title: `Secret ${namespace}/${name}`, cures }, signal);
}

export interface SecretOutcome {
  readonly content: SecretContent;
  /** The keys of the Secret that were written. */
  readonly changed: readonly string[];
  readonly wasComplete: boolean;
}

/** Fills, repairs or renews the Secret as need be. If another server writes first, this fails with a 409. */
export async function reconcileSecret(object: ClusterObject, state: ObservedState): Promise<SecretOutcome> {
  const secret = await object.send('GET');
  if (!isRecord(secret)) throw new Error('the cluster answered with no Secret');
  const data = isRecord(secret.data) ? secret.data : {};
  const stored = decodeContent(data);
  refuseIfForeign(data, stored, state);
  const content = await applyPlan(planSecret(stored, state), state);
  const wanted = encodeContent(content);
  const changed = Object.keys(wanted).filter((key) => wanted[key] !== data[key]);
  // The resourceVersion that was read makes this a compare-and-swap.
  if (changed.length > 0) await object.send('PUT', { ...secret, data: { ...data, ...wanted } });
  return { content, changed, wasComplete: isComplete(stored) };
}

/** Writing over another owner's certificate would destroy its key, and that owner would write it back. */
function refuseIfForeign(
  data: Record<string, unknown>,
  stored: PartialContent,
  { host, serving }: ObservedState,
): void {
  const [certificate] = decodeBundle(data['tls.crt']);
  if (certificate === undefined) return;
  const cure = "give --serving-secret a Secret of its own, or remove this one's data";
  if (stored.authority === undefined && !certificate.issuer.startsWith(`CN=${AUTHORITY_PREFIX}`))
    throw new Error(`it holds a certificate that this server did not make: ${cure}`);
  // A server that is starting does take the Secret over, which is how a Service is renamed.
  if (serving !== undefined && isComplete(stored) && certificate.checkHost(host) === undefined)
    throw new Error(`the server of another Service has taken it over: ${cure}`);
}

export async function applyPlan(plan: Plan, state: ObservedState): Promise<SecretContent> {
  const authority = plan.authority === 'new' ? await issueAuthority(state) : plan.authority;
  const leaf = plan.leaf === 'new' ? await issueLeaf(authority, state) : plan.leaf;
  const bundle = plan.authority === 'new' ? [authority.certificate, ...plan.bundle] : plan.bundle;
  return { bundle, authority, leaf };
}

async function issueAuthority({ nowMs, lifetimes }: ObservedState): Promise<ParsedKeyPair> {
  // Clients look an issuer up by name, so two CAs in one bundle must not share one.
  const commonName = AUTHORITY_PREFIX + randomBytes(8).toString('hex');
  return parsed(await issueCertificate({ usage: 'ca', commonName, nowMs, lifetimeMs: lifetimes.authorityMs }));
}

async function issueLeaf(authority: ParsedKeyPair, { nowMs, lifetimes, host }: ObservedState): Promise<Leaf> {
  const pair = await issueCertificate({
    usage: 'server',
    commonName: 'apiserver',
    hosts: [host],
    issuer: { cert: authority.certificate.toString(), key: keyPem(authority.key) },
    nowMs,
    lifetimeMs: lifetimes.leafMs,
  });
  return { ...parsed(pair), issuer: authority.certificate };
}

const parsed = ({ cert, key }: KeyPair): ParsedKeyPair => ({
  certificate: new X509Certificate(cert),
  key: createPrivateKey(key),
});
