import type { Writable } from 'node:stream';
import { hasCode } from '../../../client/api-error.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { connectToCluster } from '../../cluster/connect.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { apiFor, type CrdFlags } from '../crd-flag.js';
import { counted, say } from '../terminal.js';
import { checkApiServices, checkLists, checkTlsVerification } from './checks/aggregation.js';
import { checkBackups } from './checks/backups.js';
import { checkCertificates } from './checks/certificates.js';
import { checkFit } from './checks/fit.js';
import { checkGroups, movedIn } from './checks/groups.js';
import { checkMoves } from './checks/moves.js';
import { checkNamespaces } from './checks/namespaces.js';
import { checkPermissions } from './checks/permissions.js';
import { checkPlacement, checkPods } from './checks/pods.js';
import { checkPolicies } from './checks/policies.js';
import { checkStoreIdentity } from './checks/store-identity.js';
import { findCrdInstallations, withMountedCrds } from './find-installations.js';
import { findKubeconfig } from './find-kubeconfig.js';
import { fault, linesOf, unchecked, type Finding } from './finding.js';
import { Installation } from './installation.js';

export interface DoctorFlags extends CrdFlags {
  readonly kubeconfig?: string;
  readonly namespace?: string;
}

type Check = (installation: Installation) => Promise<Finding[]>;
type Checks = Readonly<Record<string, Check>>;

const BEFORE_INSTALL: Checks = { fit: checkFit };

/** Causes come before their effects, so the first fault is the one to cure first. */
const AFTER_INSTALL: Checks = {
  rbac: checkPermissions,
  placement: checkPlacement,
  store: checkStoreIdentity,
  pods: checkPods,
  groups: (installation) => (installation.servesCrds ? checkGroups(installation) : Promise.resolve([])),
  certificate: checkCertificates,
  'tls-verify': onceMovedIn(checkTlsVerification),
  apiservices: onceMovedIn(checkApiServices),
  list: onceMovedIn(checkLists),
  namespaces: onceMovedIn(checkNamespaces),
  policies: checkPolicies,
  backups: checkBackups,
};

/** For a server that runs in no pod, as that of `npm start` does. */
const OUTSIDE_CLUSTER: Checks = {
  'tls-verify': checkTlsVerification,
  apiservices: checkApiServices,
  list: checkLists,
  namespaces: checkNamespaces,
};

/** Prints a line for each finding, and rejects unless all are good. It changes nothing in the cluster. */
export async function doctor(program: ApiDefinition, flags: DoctorFlags, out: Writable): Promise<void> {
  const api = await apiFor(program, flags);
  const client = await connectToCluster(flags.kubeconfig ?? (await findKubeconfig(process.env)));
  try {
    const own = new Installation({ api, namespace: flags.namespace ?? api.name, client });
    await own.get('/version').catch((error: unknown) => {
      throw new Error(`cannot reach the cluster: ${messageOf(error)}`, { cause: error });
    });
    const isAsked = ({ namespace }: Installation) => namespace === (flags.namespace ?? namespace);
    const ofCrds = (await findCrdInstallations(api, client)).filter(isAsked);

    const findings = await run({ moves: checkMoves }, own, out);
    if (ofCrds.length === 0) findings.push(...(await examine(own, out)));
    else if (api === program && flags.namespace === undefined && !(await own.isAbsent())) {
      say(out, `${api.name}, in the namespace ${own.namespace}:`);
      findings.push(...(await run(AFTER_INSTALL, own, out)));
    }
    for (const installation of ofCrds) findings.push(...(await examineCrdServer(installation, out)));
    conclude(findings);
  } finally {
    client.close();
  }
}

async function examine(installation: Installation, out: Writable): Promise<Finding[]> {
  if (await installation.isOutsideCluster()) {
    say(out, `${installation.api.name} runs outside the cluster, so it has no pods, permissions or backups to check.`);
    return run(OUTSIDE_CLUSTER, installation, out);
  }
  if (!(await installation.isAbsent())) return run(AFTER_INSTALL, installation, out);
  say(out, `${installation.api.name} is not installed in the namespace ${installation.namespace}.`);
  return run(BEFORE_INSTALL, installation, out);
}

async function examineCrdServer(installation: Installation, out: Writable): Promise<Finding[]> {
  say(out, `The server of CRDs in the namespace ${installation.namespace}:`);
  try {
    return await run(AFTER_INSTALL, await withMountedCrds(installation), out);
  } catch (error) {
    const cure =
      'upgrade the release with a CRD that Kubernetes accepts, or undo the last upgrade with "helm rollback"';
    const finding = hasCode(error, 403) ? unchecked(error) : fault(messageOf(error), cure);
    return run({ crds: () => Promise.resolve([finding]), pods: checkPods }, installation, out);
  }
}

/** A server of CRDs may have groups that are still in etcd. The check is made of the others, if there are any. */
function onceMovedIn(check: Check): Check {
  return async (installation) => {
    const served = installation.servesCrds ? await movedIn(installation) : installation;
    return served.kinds.length > 0 ? check(served) : [];
  };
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
  if (count('ok') + count('warning') === findings.length) return;
  throw new Error(`${counted(count('fault'), 'fault')} found, and ${counted(count('unknown'), 'check')} not made`);
}
