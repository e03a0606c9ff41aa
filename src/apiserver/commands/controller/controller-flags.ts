import { isIP } from 'node:net';
import { checkDnsLabel, checkDnsSubdomain } from '../../../machinery/validation/names.js';
import { integerBetween, oneOf } from '../flags.js';
import { durationFlag } from '../own-flags.js';

export interface BindAddress {
  /** Undefined for every address. */
  readonly host: string | undefined;
  readonly port: number;
}

const defineFlag = <T>(usage: string, meaning: string, byDefault: string, parse: (text: string) => T) => ({
  usage,
  meaning,
  default: byDefault,
  parse,
});

const optional =
  (check: (text: string) => string[] = () => []) =>
  (text: string): string | undefined => {
    if (text === '') return undefined;
    const [problem] = check(text);
    if (problem !== undefined) throw new Error(problem);
    return text;
  };

function bindAddress(text: string): BindAddress | undefined {
  if (text === '0') return undefined;
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  const host = bracketed ?? (plain || undefined);
  if (port === undefined || Number(port) > 65_535 || (host !== undefined && host !== 'localhost' && !isIP(host))) {
    throw new Error('It must be an address such as :8081 or 127.0.0.1:8081, or 0 for none.');
  }
  return { host, port: Number(port) };
}

/** Names and defaults are those of kube-controller-manager and controller-runtime. */
// prettier-ignore
export const FLAGS = {
  kubeconfig: defineFlag('--kubeconfig <file>', "how to reach the cluster; by default, as the pod's service account", '', optional()),
  leaderElect: defineFlag('--leader-elect [boolean]', 'work only while holding a Lease', 'true',
    (text) => oneOf({ true: true, false: false })(text, true)),
  leaseNamespace: defineFlag('--leader-elect-resource-namespace <name>',
    "the Lease's namespace; by default the pod's or, with --kubeconfig, the program's name", '', optional(checkDnsLabel)),
  leaseName: defineFlag('--leader-elect-resource-name <name>',
    "the Lease's name; by default the program's, with -controller", '', optional(checkDnsSubdomain)),
  leaseDurationMs: durationFlag('--leader-elect-lease-duration', 'how long others wait for a leader that is silent', '15s'),
  renewDeadlineMs: durationFlag('--leader-elect-renew-deadline', 'how long the leader works without a renewal', '10s'),
  retryPeriodMs: durationFlag('--leader-elect-retry-period', 'the pause between tries to take or renew the Lease', '2s'),
  healthAddress: defineFlag('--health-probe-bind-address <address>', 'where to serve /healthz and /readyz; 0 for nowhere', '0', bindAddress),
  metricsAddress: defineFlag('--metrics-bind-address <address>', 'where to serve /metrics; 0 for nowhere', '0', bindAddress),
  verbosity: defineFlag('-v, --v <level>', '2 adds debugging detail', '0', (text) => integerBetween(0, 10)(text, 0)),
};
