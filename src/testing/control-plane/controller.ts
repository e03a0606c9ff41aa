import type { Daemon } from './daemon.js';
import type { RequestOptions } from './https-client.js';
import { LOOPBACK } from './ports.js';
import { flags, type Supervisor } from './supervisor.js';
import type { User } from './users.js';

export interface ControllerOptions {
  /** Names its log. */
  readonly name: string;
  /** As in `['node', 'dist/main.js', 'controller']`. `--kubeconfig` and `--health-probe-bind-address` are appended. */
  readonly command: readonly string[];
  readonly user: User;
  /** @internal In place of its log file. */
  readonly logsToTerminal?: boolean;
}

export async function startController(
  supervisor: Supervisor,
  { name, command, user, logsToTerminal }: ControllerOptions,
): Promise<Daemon> {
  const address = `${LOOPBACK}:${await supervisor.port()}`;
  const args = flags({ kubeconfig: user.kubeconfig, 'health-probe-bind-address': address });
  async function requestOk(path: string, { signal }: RequestOptions = {}): Promise<void> {
    const response = await fetch(`http://${address}${path}`, { signal });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text.trim()}`);
  }
  const probe = { client: { requestOk }, path: '/readyz' };
  // Killed, it would leave its Lease held, and the next start would wait for that to run out.
  const daemon = supervisor.daemon({
    name,
    command: [...command, ...args],
    env: process.env,
    probe,
    logsToTerminal,
    holdsData: true,
  });
  await daemon.start();
  return daemon;
}
