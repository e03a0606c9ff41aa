import type { Writable } from 'node:stream';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { connectToCluster } from '../../cluster/connect.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { counted, say } from '../terminal.js';
import { checkApiServices, checkLists, checkTlsVerification } from './checks/aggregation.js';
import { checkCertificates } from './checks/certificates.js';
import { checkFit } from './checks/fit.js';
import { checkNamespaces } from './checks/namespaces.js';
import { checkPermissions } from './checks/permissions.js';
import { checkPods } from './checks/pods.js';
import { checkPolicies } from './checks/policies.js';
import { checkStoreIdentity } from './checks/store-identity.js';
import { findKubeconfig } from './find-kubeconfig.js';
import { linesOf, unchecked, type Finding } from './finding.js';
import { Installation } from './installation.js';

export interface DoctorFlags {
  readonly kubeconfig?: string;
  readonly namespace: string;
}

type Checks = Readonly<Record<string, (installation: Installation) => Promise<Finding[]>>>;

const BEFORE_INSTALL: Checks = { fit: checkFit };

/** Causes come before their effects, so the first fault is the one to cure first. */
const AFTER_INSTALL: Checks = {
  rbac: checkPermissions,
  store: checkStoreIdentity,
  pods: checkPods,
  certificate: checkCertificates,
  'tls-verify': checkTlsVerification,
  apiservices: checkApiServices,
  list: checkLists,
  namespaces: checkNamespaces,
  policies: checkPolicies,
};

/** Prints a line for each finding, and rejects unless all are good. It changes nothing in the cluster. */
export async function doctor(api: ApiDefinition, flags: DoctorFlags, out: Writable): Promise<void> {
  const client = await connectToCluster(flags.kubeconfig ?? (await findKubeconfig(process.env)));
  try {
    const installation = new Installation(api, flags.namespace, client);
    await installation.get('/version').catch((error: unknown) => {
      throw new Error(`cannot reach the cluster: ${messageOf(error)}`, { cause: error });
    });
    const absent = await installation.isAbsent();
    if (absent) say(out, `${api.name} is not installed in the namespace ${flags.namespace}.`);
    conclude(await run(absent ? BEFORE_INSTALL : AFTER_INSTALL, installation, out));
  } finally {
    client.close();
  }
}

async function run(checks: Checks, installation: Installation, out: Writable): Promise<Finding[]> {
  const all: Finding[] = [];
  for (const [name, check] of Object.entries(checks)) {
    const findings = await check(installation).catch((error: unknown) => [unchecked(error)]);
    for (const line of findings.flatMap((finding) => linesOf(name, finding))) say(out, line);
    all.push(...findings);
  }
  return all;
}

function conclude(findings: readonly Finding[]): void {
  const count = (verdict: Finding['verdict']) => findings.filter((finding) => finding.verdict === verdict).length;
  if (count('ok') === findings.length) return;
  throw new Error(`${counted(count('fault'), 'fault')} found, and ${counted(count('unknown'), 'check')} not made`);
}
