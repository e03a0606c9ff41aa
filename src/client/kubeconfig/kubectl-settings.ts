import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parseDurationMs } from '../../machinery/duration.js';
import type { ClusterConfig } from '../cluster-config.js';
import { choose, type Overrides } from './choose.js';
import { mergeKubeconfigFiles } from './files.js';
import { toClusterConfig } from './to-config.js';

/** kubectl's connection flags, by their names. */
export interface KubectlFlags extends Overrides {
  readonly kubeconfig?: string;
  readonly 'request-timeout'?: string;
}

export interface KubectlSettings {
  readonly config: ClusterConfig;
  readonly namespace: string;
  /** Undefined if the flags do not say. */
  readonly timeoutMs: number | undefined;
}

/** Long enough for a person to log in through a browser. */
const LOGIN_TIMEOUT_MS = 10 * 60_000;

/** Where kubectl would connect with these flags and this environment, and as whom. */
export async function readKubectlSettings(flags: KubectlFlags, env = process.env): Promise<KubectlSettings> {
  const timeoutMs = timeoutMsOf(flags['request-timeout']);
  const listed = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const paths = flags.kubeconfig ? [flags.kubeconfig] : listed.filter(Boolean);
  const choice = choose(await mergeKubeconfigFiles(paths, { mustExist: Boolean(flags.kubeconfig) }), flags);
  const config = { ...toClusterConfig(choice, { attended: true }), credentialsTimeoutMs: LOGIN_TIMEOUT_MS };
  return { config, namespace: choice.namespace, timeoutMs };
}

function timeoutMsOf(text: string | undefined): number | undefined {
  if (!text) return undefined;
  const ms = parseDurationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms !== undefined) return ms === 0 ? Infinity : ms;
  throw new Error(
    'Invalid timeout value. Timeout must be a single integer in seconds, or an integer followed by a corresponding time unit (e.g. 1s | 2m | 3h)',
  );
}
