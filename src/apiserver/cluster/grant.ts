import { messageOf } from '../../machinery/errors/message-of.js';

/** A permission in the cluster. */
export interface Need {
  readonly verbs: readonly string[];
  readonly group?: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

export interface Account {
  readonly namespace: string;
  readonly serviceAccount: string;
}

export const accountOf = ({ namespace, serviceAccount }: Account): string => `${namespace}:${serviceAccount}`;

/** The service account that a 403 from the cluster names. If it names none, words for the admin to replace. */
export function refusedAccount(error: unknown): Account {
  const [, namespace = 'NAMESPACE', serviceAccount = 'ACCOUNT'] =
    /User "system:serviceaccount:([a-z0-9-]+):([a-z0-9.-]+)"/.exec(messageOf(error)) ?? [];
  return { namespace, serviceAccount };
}

export const qualified = ({ group, resource, subresource }: Need): string =>
  `${resource}${group ? `.${group}` : ''}${subresource ? `/${subresource}` : ''}`;

/** The commands that grant just that. */
export function grantOf(need: Need, account: Account): string {
  const { verbs, resource, namespace, name } = need;
  const role = shellWord([account.namespace, resource, name, verbs.join('-')].filter(Boolean).join(':'));
  const [kubectl, kind] = namespace ? [`kubectl -n ${shellWord(namespace)}`, 'role'] : ['kubectl', 'clusterrole'];
  const rule = `--verb=${verbs.join()} --resource=${shellWord(qualified(need))}${name ? ` --resource-name=${shellWord(name)}` : ''}`;
  return (
    `${kubectl} create ${kind} ${role} ${rule} && ` +
    `${kubectl} create ${kind}binding ${role} --${kind}=${role} --serviceaccount=${accountOf(account)}`
  );
}

/** A binding may name a param almost anything, and an admin pastes the command into a shell. */
const shellWord = (text: string): string => (/^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);
