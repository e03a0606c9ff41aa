import { rename } from 'node:fs/promises';
import { BlockList, isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { choosePlugins } from '../../admission/chain.js';
import type { AdmissionPlugin } from '../../admission/plugin.js';
import { adminAuthenticator, adminAuthorizer } from '../../auth/standalone-admin.js';
import { writeAtomically } from '../../certificates/atomic-write.js';
import { certificateFromFiles } from '../../certificates/source.js';
import { kubeconfigFor } from '../../cluster/kubeconfig-text.js';
import { UNGUARDED } from '../../store-identity/keep-to-recorded-store.js';
import type { ServerOptions } from '../options.js';
import { adminKubeconfigIn, adminToken } from './admin-files.js';
import { coreEndpoints } from './core-endpoints.js';
import type { Host, HostSetup } from './host.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** Each needs a cluster, or a certificate that the kubeconfig could not vouch for. */
const REFUSED_FLAGS: readonly (readonly [keyof ServerOptions, string])[] = [
  ['kubeconfig', '--kubeconfig'],
  ['authenticationKubeconfig', '--authentication-kubeconfig'],
  ['authorizationKubeconfig', '--authorization-kubeconfig'],
  ['admissionControlConfigFile', '--admission-control-config-file'],
  ['servingSecret', '--serving-secret'],
  ['servingService', '--serving-service'],
  ['registerService', '--register-service'],
  ['storeRecord', '--store-record'],
  ['tlsCertFile', '--tls-cert-file'],
  ['tlsPrivateKeyFile', '--tls-private-key-file'],
];

/** With no cluster: on loopback, for whoever can read the kubeconfig that it writes. */
export async function standaloneHost({ api, options, log, closers }: HostSetup): Promise<Host> {
  checkOptions(options);
  const plugins = ownPlugins(api.admission ?? [], options);
  const certificates = closers.add(await certificateFromFiles(options, log));
  const token = await adminToken(options.certDir);
  const kubeconfig = adminKubeconfigIn(resolve(options.certDir));
  return {
    certificates,
    guardStore: () => UNGUARDED,
    startAccessControl: () => ({
      trust: { isFrontProxy: () => false, onChange: () => () => undefined },
      authenticator: adminAuthenticator(token),
      authorizer: adminAuthorizer,
      plugins,
      readiness: [],
    }),
    endpoints: [coreEndpoints()],
    async announce({ port }) {
      const { bindAddress } = options;
      const url = `https://${isIPv6(bindAddress) ? `[${bindAddress}]` : bindAddress}:${port}`;
      const write = () =>
        writeAtomically(kubeconfig, kubeconfigFor({ url, ca: certificates.current().cert }, { token }), 0o600, rename);
      await write();
      certificates.onChange(
        () => void write().catch((err: unknown) => log.error({ err }, 'cannot renew the kubeconfig')),
      );
      log.info({ kubeconfig }, "wrote the admin's kubeconfig");
    },
  };
}

function checkOptions(options: ServerOptions): void {
  const refused = REFUSED_FLAGS.find(([key]) => options[key] !== undefined);
  if (refused) throw new Error(`${refused[1]} cannot be given with --standalone`);
  const { bindAddress } = options;
  if (!LOOPBACK.check(bindAddress, isIPv6(bindAddress) ? 'ipv6' : 'ipv4')) {
    throw new Error(`--standalone serves on loopback only, and --bind-address is ${bindAddress}`);
  }
}

/** The standard plugins enforce a cluster's rules, and there are none. */
function ownPlugins(own: readonly AdmissionPlugin[], options: ServerOptions): AdmissionPlugin[] {
  const chosen = choosePlugins(own, options);
  const standard = options.enableAdmissionPlugins.find((name) => !own.some((plugin) => plugin.name === name));
  if (standard) throw new Error(`the admission plugin ${standard} needs a cluster, so --standalone cannot run it`);
  return own.filter((plugin) => chosen.includes(plugin));
}
