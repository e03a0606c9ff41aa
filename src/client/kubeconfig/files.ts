import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../machinery/errors/message-of.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import { listAt, stringAt } from '../fields.js';

/** A cluster, a user or a context, by the names that a kubeconfig gives their fields. */
export type Fields = Readonly<Record<string, unknown>>;

/** Every path in it is absolute. */
export interface Kubeconfig {
  readonly currentContext: string;
  readonly contexts: ReadonlyMap<string, Fields>;
  readonly clusters: ReadonlyMap<string, Fields>;
  readonly users: ReadonlyMap<string, Fields>;
}

const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

export async function readKubeconfigFile(path: string): Promise<Kubeconfig> {
  const file = await parseYaml(await readFile(path, 'utf8'));
  const section = (what: string) =>
    new Map(
      listAt(file, `${what}s`).map((entry) => [
        stringAt(entry, 'name'),
        anchored(valueAt(entry, [what]), dirname(path)),
      ]),
    );
  return {
    currentContext: stringAt(file, 'current-context'),
    contexts: section('context'),
    clusters: section('cluster'),
    users: section('user'),
  };
}

/** The parser's errors and warnings quote the text, which may hold a token. */
async function parseYaml(text: string): Promise<unknown> {
  const { loadAll, YAMLException } = await import('js-yaml');
  let line: number | undefined;
  try {
    return loadAll(text)[0];
  } catch (error) {
    if (error instanceof YAMLException && error.mark) line = error.mark.line + 1;
  }
  throw new Error(`it is not valid YAML${line === undefined ? '' : `, at line ${line}`}`);
}

/** The first file to set the current context, or to name an entry, wins. Entries are never mixed. */
export async function mergeKubeconfigFiles(
  paths: readonly string[],
  { mustExist }: { mustExist: boolean },
): Promise<Kubeconfig> {
  const files: Kubeconfig[] = [];
  for (const path of paths) {
    try {
      files.push(await readKubeconfigFile(path));
    } catch (error) {
      const isMissing = error instanceof Error && 'code' in error && error.code === 'ENOENT';
      if (!isMissing) throw new Error(`error loading config file "${path}": ${messageOf(error)}`, { cause: error });
      if (mustExist) throw new Error(`stat ${path}: no such file or directory`, { cause: error });
    }
  }
  const merged = (section: 'contexts' | 'clusters' | 'users') =>
    new Map(files.toReversed().flatMap((file) => [...file[section]]));
  return {
    currentContext: files.find((file) => file.currentContext)?.currentContext ?? '',
    contexts: merged('contexts'),
    clusters: merged('clusters'),
    users: merged('users'),
  };
}

/** A relative path starts from the file that holds it. A plugin's command with no slash is looked up in PATH. */
function anchored(entry: unknown, directory: string): Fields {
  const fields: Record<string, unknown> = isRecord(entry) ? { ...entry } : {};
  for (const name of PATH_FIELDS) {
    if (stringAt(fields, name)) fields[name] = resolve(directory, stringAt(fields, name));
  }
  const command = stringAt(fields, 'exec', 'command');
  if (isRecord(fields.exec) && command.includes('/'))
    fields.exec = { ...fields.exec, command: resolve(directory, command) };
  return fields;
}
