import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Cluster, Context, User } from '@kubernetes/client-node';
import { messageOf } from '../../machinery/errors/message-of.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import { listAt, stringAt, stringsAt } from '../fields.js';

/** A cluster as client-node reads it, and what it leaves out. */
export interface ClusterEntry extends Cluster {
  /** For a credential plugin. */
  readonly execConfig?: unknown;
}

/** A user as client-node reads it, and what it leaves out. */
export interface UserEntry extends User {
  readonly exec?: unknown;
  readonly authProvider?: unknown;
  readonly tokenFile?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: unknown;
  /** The kubeconfig that holds it. */
  readonly path?: string;
}

/** Every path in it is absolute. Of the entries with one name, the first counts. */
export interface Kubeconfig {
  readonly currentContext: string;
  readonly contexts: readonly Context[];
  readonly clusters: readonly ClusterEntry[];
  readonly users: readonly UserEntry[];
}

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** client-node checks no types, and Node's error for a wrong one would quote the value. */
const STRING_FIELDS = {
  cluster: ['server', 'certificate-authority', 'certificate-authority-data', 'tls-server-name', 'proxy-url'],
  user: [
    'token',
    'client-certificate',
    'client-certificate-data',
    'client-key',
    'client-key-data',
    'as',
    'username',
    'password',
  ],
};

export async function readKubeconfigFile(path: string): Promise<Kubeconfig> {
  const document = await readDocument(path);
  const directory = dirname(resolve(path));
  for (const [section, fields] of Object.entries(STRING_FIELDS)) {
    for (const entry of listAt(document, `${section}s`)) for (const field of fields) stringAt(entry, section, field);
  }

  // It takes most of a second and 80 MB, which a pod on its service account must not pay.
  const { KubeConfig } = await import('@kubernetes/client-node');
  const file = new KubeConfig();
  // As in kubectl, an incomplete entry matters only if it is chosen.
  file.loadFromString(JSON.stringify(document ?? {}), { onInvalidEntry: 'filter' });
  file.makePathsAbsolute(directory);

  return {
    currentContext: stringAt(document, 'current-context'),
    // client-node drops a context that names no cluster, though flags may give one.
    contexts: listAt(document, 'contexts').map((entry) => ({
      name: stringAt(entry, 'name'),
      cluster: stringAt(entry, 'context', 'cluster'),
      user: stringAt(entry, 'context', 'user'),
      namespace: stringAt(entry, 'context', 'namespace'),
    })),
    clusters: listAt(document, 'clusters').map((entry) => {
      const name = stringAt(entry, 'name');
      const extension = listAt(entry, 'cluster', 'extensions').find(
        (each) => stringAt(each, 'name') === EXEC_EXTENSION,
      );
      const execConfig = valueAt(extension, ['extension']);
      return { name, server: '', skipTLSVerify: false, ...file.getCluster(name), execConfig };
    }),
    users: listAt(document, 'users').map((entry) => {
      const name = stringAt(entry, 'name');
      return { name, ...file.getUser(name), ...otherUserFields(valueAt(entry, ['user']), directory), path };
    }),
  };
}

function otherUserFields(user: unknown, directory: string): Partial<UserEntry> {
  const [exec, tokenFile] = [valueAt(user, ['exec']), stringAt(user, 'tokenFile')];
  const command = stringAt(exec, 'command');
  return {
    // A command with no slash is looked up in PATH.
    exec: isRecord(exec) && command.includes('/') ? { ...exec, command: resolve(directory, command) } : exec,
    tokenFile: tokenFile && resolve(directory, tokenFile),
    impersonateUid: stringAt(user, 'as-uid'),
    impersonateGroups: stringsAt(user, 'as-groups'),
    impersonateExtra: valueAt(user, ['as-user-extra']),
  };
}

/** As kubectl reads it: only the first document counts, and the last of a repeated key. No error quotes the text. */
export async function readDocument(path: string): Promise<unknown> {
  const bytes = await readFile(path);
  if (!isUtf8(bytes)) throw new Error('it is not UTF-8 text: save it as UTF-8');
  const { lineOfYamlError, parseYamlFile } = await import('../../machinery/codec/parse-yaml.js');
  let line: string | undefined;
  try {
    return parseYamlFile(bytes.toString()).value;
  } catch (error) {
    line = lineOfYamlError(error);
  }
  throw new Error(`it is not valid YAML${line === undefined ? '' : `, at ${line}`}`);
}

/** As in kubectl, the first file to set the current context or to name an entry wins. client-node's merge would throw. */
export async function mergeKubeconfigFiles(
  paths: readonly string[],
  { mustExist }: { mustExist: boolean },
): Promise<Kubeconfig> {
  const files: Kubeconfig[] = [];
  for (const path of paths) {
    try {
      files.push(await readKubeconfigFile(path));
    } catch (error) {
      const isMissing = valueAt(error, ['code']) === 'ENOENT';
      if (!isMissing) throw new Error(`error loading config file "${path}": ${messageOf(error)}`, { cause: error });
      if (mustExist) throw new Error(`stat ${path}: no such file or directory`, { cause: error });
    }
  }
  return {
    currentContext: files.find((file) => file.currentContext)?.currentContext ?? '',
    contexts: files.flatMap((file) => file.contexts),
    clusters: files.flatMap((file) => file.clusters),
    users: files.flatMap((file) => file.users),
  };
}
