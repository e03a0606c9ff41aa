import { stringAt } from '../fields.js';
import type { Fields, Kubeconfig } from './files.js';

/** kubectl's flags of the same names. An empty one counts as not given. */
export interface Overrides {
  readonly context?: string;
  readonly cluster?: string;
  readonly user?: string;
  readonly namespace?: string;
  readonly server?: string;
  readonly 'certificate-authority'?: string;
  readonly 'insecure-skip-tls-verify'?: boolean;
  readonly 'tls-server-name'?: string;
  readonly token?: string;
  readonly 'client-certificate'?: string;
  readonly 'client-key'?: string;
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-group'?: readonly string[];
}

export interface Choice {
  readonly cluster: Fields;
  readonly user: Fields;
  readonly namespace: string;
}

/** Picks a cluster, a user and a namespace, and lays the overrides over them. */
export function choose(file: Kubeconfig, overrides: Overrides = {}): Choice {
  const context = {
    ...named(file.contexts, 'context', stringAt(overrides, 'context') || file.currentContext),
    ...given({ cluster: overrides.cluster, user: overrides.user, namespace: overrides.namespace }),
  };
  return {
    cluster: { ...named(file.clusters, 'cluster', stringAt(context, 'cluster')), ...clusterFields(overrides) },
    user: { ...named(file.users, 'auth info', stringAt(context, 'user')), ...userFields(overrides) },
    namespace: stringAt(context, 'namespace') || 'default',
  };
}

function named(entries: ReadonlyMap<string, Fields>, what: string, name: string): Fields {
  const entry = name ? entries.get(name) : {};
  if (entry === undefined) throw new Error(`${what} ${JSON.stringify(name)} does not exist`);
  return entry;
}

const given = (fields: Fields): Fields => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

// An override also clears the fields that would otherwise outrank it, or that speak of what it replaces.

function clusterFields(overrides: Overrides): Fields {
  const { server, 'certificate-authority': ca, 'insecure-skip-tls-verify': insecure } = overrides;
  const trust = { 'certificate-authority': ca, 'certificate-authority-data': '', 'insecure-skip-tls-verify': insecure };
  return {
    ...(server ? { server, 'tls-server-name': '' } : {}),
    ...(ca || insecure ? trust : {}),
    ...given({ 'tls-server-name': overrides['tls-server-name'] }),
  };
}

function userFields(overrides: Overrides): Fields {
  const { token, 'client-certificate': cert, 'client-key': key, 'as-group': groups } = overrides;
  return {
    ...(token ? { token, tokenFile: '' } : {}),
    ...(cert ? { 'client-certificate': cert, 'client-certificate-data': '' } : {}),
    ...(key ? { 'client-key': key, 'client-key-data': '' } : {}),
    ...(groups?.length ? { 'as-groups': groups } : {}),
    ...given({ as: overrides.as, 'as-uid': overrides['as-uid'] }),
  };
}
