import { isRecord } from '../../../machinery/json.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import { AUTHORITY_PREFIX, createAuthority, issueLeaf } from './issue.js';
import { decodeBundle, decodeMaterial, encodeMaterial, isWhole, type Material, type Remains } from './material.js';
import { NamedObject } from './named-object.js';
import { planSecret, type Plan, type Situation } from './plan.js';

export function secretObject(cluster: Cluster, { namespace, name }: NamespacedName, signal: AbortSignal): NamedObject {
  const cures = {
    forbidden: `kubectl create role NAME -n ${namespace} --verb=get,list,watch,update --resource=secrets --resource-name=${name}, and bind it to the server's account`,
    missing: `kubectl create secret generic ${name} -n ${namespace}`,
  };
  const collectionPath = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
  return new NamedObject(cluster, { collectionPath, name, title: `Secret ${namespace}/${name}`, cures }, signal);
}

export interface SecretOutcome {
  readonly material: Material;
  /** The keys of the Secret that were written. */
  readonly changed: readonly string[];
  readonly wasWhole: boolean;
}

/** Fills, repairs or renews the Secret as need be. If another server writes first, this fails with a 409. */
export async function reconcileSecret(object: NamedObject, situation: Situation): Promise<SecretOutcome> {
  const secret = await object.send('GET');
  if (!isRecord(secret)) throw new Error('the cluster answered with no Secret');
  const data = isRecord(secret.data) ? secret.data : {};
  const stored = decodeMaterial(data);
  refuseIfForeign(data, stored, situation);
  const material = await carryOut(planSecret(stored, situation), situation);
  const wanted = encodeMaterial(material);
  const changed = Object.keys(wanted).filter((key) => wanted[key] !== data[key]);
  // The resourceVersion that was read makes this a compare-and-swap.
  if (changed.length > 0) await object.send('PUT', { ...secret, data: { ...data, ...wanted } });
  return { material, changed, wasWhole: isWhole(stored) };
}

/** Writing over another owner's certificate would destroy its key, and that owner would write it back. */
function refuseIfForeign(data: Record<string, unknown>, stored: Remains, { host, serving }: Situation): void {
  const [certificate] = decodeBundle(data['tls.crt']);
  if (certificate === undefined) return;
  const cure = "give --serving-secret a Secret of its own, or remove this one's data";
  if (stored.authority === undefined && !certificate.issuer.startsWith(AUTHORITY_PREFIX))
    throw new Error(`it holds a certificate that this server did not make: ${cure}`);
  // A server that is starting does take the Secret over, which is how a Service is renamed.
  if (serving !== undefined && isWhole(stored) && certificate.checkHost(host) === undefined)
    throw new Error(`the server of another Service has taken it over: ${cure}`);
}

export async function carryOut(plan: Plan, { nowMs, lifetimes, host }: Situation): Promise<Material> {
  const authority =
    plan.authority === 'new' ? await createAuthority({ nowMs, lifetimeMs: lifetimes.authorityMs }) : plan.authority;
  const leaf =
    plan.leaf === 'new' ? await issueLeaf(authority, host, { nowMs, lifetimeMs: lifetimes.leafMs }) : plan.leaf;
  const bundle = plan.authority === 'new' ? [authority.certificate, ...plan.bundle] : plan.bundle;
  return { bundle, authority, leaf };
}
