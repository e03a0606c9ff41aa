import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { readDocument } from '../../../client/kubeconfig/files.js';
import { valueAt } from '../../../machinery/json.js';

/** The file that gives kubectl its current context. Undefined stands for the pod's own service account. */
export async function findKubeconfig(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter((file) => file !== '');
  const candidates = listed.length > 0 ? listed : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const files = candidates.filter((file) => existsSync(file));
  for (const file of files) {
    // A file that cannot be read is chosen too, so that its error is reported.
    if (await hasCurrentContext(file).catch(() => true)) return file;
  }
  if (files.length > 0 || env.KUBERNETES_SERVICE_HOST) return files[0];
  throw new Error(`there is no kubeconfig at ${candidates.join(' or ')}: pass --kubeconfig`);
}

const hasCurrentContext = async (file: string): Promise<boolean> =>
  Boolean(valueAt(await readDocument(file), ['current-context']));
