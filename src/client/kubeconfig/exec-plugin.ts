import { spawn, type SpawnOptions } from 'node:child_process';
import { isatty } from 'node:tty';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Credentials } from '../credentials.js';
import { booleanAt, listAt, stringAt, stringsAt } from '../fields.js';
import type { ClusterEntry } from './files.js';

interface PluginOptions {
  readonly cluster: ClusterEntry;
  readonly ca: string | undefined;
  readonly attended: boolean;
}

/** Runs the credential plugin that a kubeconfig's `exec` describes. */
export async function runExecPlugin(exec: unknown, options: PluginOptions): Promise<Credentials> {
  const command = stringAt(exec, 'command');
  const mode = stringAt(exec, 'interactiveMode');
  const interactive = options.attended && mode !== 'Never' && isatty(0);
  if (mode === 'Always' && !interactive)
    throw failure(`${command} is interactive, and standard input is not a terminal`);

  const cluster = booleanAt(exec, 'provideClusterInfo') ? clusterInfo(options) : undefined;
  const info = { apiVersion: stringAt(exec, 'apiVersion'), kind: 'ExecCredential', spec: { interactive, cluster } };
  const env = [...listAt(exec, 'env'), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];

  let exitCode: number | null = null;
  // Left to itself, client-node holds back what a plugin prints, such as where to log in, and gives it no terminal.
  function execFn(file: string, args: string[], spawnOptions: SpawnOptions) {
    const child = spawn(file, args, { ...spawnOptions, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'] });
    if (options.attended) child.stderr.pipe(process.stderr);
    return child.on('exit', (code) => (exitCode = code));
  }

  function explain(error: unknown): string {
    if (error instanceof Error && 'code' in error && error.code === 'ENOENT') {
      return `executable ${command} not found\n\n${stringAt(exec, 'installHint')}`.trim();
    }
    // The parser's message would quote the output, which may hold a token.
    if (exitCode === 0) return `executable ${command} printed no ExecCredential`;
    return `executable ${command} failed with exit code ${exitCode}${options.attended ? '' : `: ${messageOf(error).trim()}`}`;
  }

  const request = {};
  await Object.assign(new ExecAuth(), { execFn } as object)
    .applyAuthentication({ name: '', exec: { command, args: stringsAt(exec, 'args'), env } }, request)
    .catch((error: unknown) => Promise.reject(failure(explain(error))));
  const token = stringAt(request, 'headers', 'Authorization').replace(/^Bearer /, '');
  const [cert, key] = [stringAt(request, 'cert'), stringAt(request, 'key')];
  if (!token && !(cert && key))
    throw failure(`executable ${command} gave neither a token nor a certificate with its key`);
  return { token, ...(cert ? { cert, key } : {}) };
}

const failure = (what: string): Error => new Error(`getting credentials: exec: ${what}`);

const clusterInfo = ({ cluster, ca }: PluginOptions) => ({
  server: cluster.server,
  'tls-server-name': cluster.tlsServerName || undefined,
  'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
  'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
  'proxy-url': cluster.proxyUrl || undefined,
  config: cluster.execConfig,
});
