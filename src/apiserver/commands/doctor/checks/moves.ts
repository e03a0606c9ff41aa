import { hasCode } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { API_SERVICES_PATH, groupIn, serviceBehind } from '../../../cluster/api-services.js';
import { conditionOf } from '../../../cluster/objects.js';
import { CRD_SERVER_NAME } from '../../../cluster/crd-servers.js';
import { apiServicesOf, installedCrds } from '../../../cluster/installed-crds.js';
import { moveNameOf } from '../../../move/move.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { fault, type Finding } from '../finding.js';
import { type Installation } from '../installation.js';

/** The Service behind each of the cluster's APIServices, by name. It is undefined for what kube-apiserver serves. */
export async function routes(installation: Installation): Promise<Map<string, string | undefined>> {
  const all = listAt(await installation.get(API_SERVICES_PATH), 'items');
  return new Map(all.map((each) => [stringAt(each, 'metadata', 'name'), serviceBehind(each)]));
}

/** The groups that are between etcd and a server, however that server was installed. It prints only faults. */
export async function checkMoves(installation: Installation): Promise<Finding[]> {
  try {
    return [...(await groupsInBetween(installation)).values(), ...(await leftBehind(installation))];
  } catch (error) {
    // The check of a server's groups needs the same rights, and says so. No other server has a part in a move.
    if (hasCode(error, 403)) return [];
    throw error;
  }
}

export async function groupsInBetween(installation: Installation): Promise<Map<string, Finding>> {
  const services = await routes(installation);
  const groupsWhere = (isRemote: boolean) =>
    [...services].filter(([, service]) => (service !== undefined) === isRemote).map(([name]) => groupIn(name));
  const mixed = new Set(groupsWhere(true).filter((group) => groupsWhere(false).includes(group)));

  const findings = new Map<string, Finding>();
  for (const crd of mixed.size > 0 ? await installedCrds(installation.client, mixed) : []) {
    const group = stringAt(crd, 'spec', 'group');
    const inEtcd = apiServicesOf(crd).filter((name) => services.get(name) === undefined);
    const isSplit = inEtcd.length > 0 && inEtcd.length < apiServicesOf(crd).length;
    if (isSplit) findings.set(group, backInEtcd(group, inEtcd, installation));
  }
  // Last, since a move splits a group for a while.
  for (const group of [...services.keys()].flatMap((name) => groupMovedBy(name, services)))
    findings.set(group, unfinished(group, installation));
  return findings;
}

/** A move has two APIServices of its own: one to reach the server, and one to reach etcd. */
function groupMovedBy(apiService: string, services: ReadonlyMap<string, unknown>): string[] {
  const prefix = [`v1.${moveNameOf('')}`, `${SPARE_VERSION}.`].find((each) => apiService.startsWith(each));
  const group = apiService.slice(prefix?.length);
  // A CRD's own group may begin as a move's name does.
  const isMove = prefix === `${SPARE_VERSION}.` || services.get(apiService) !== undefined;
  return prefix !== undefined && isMove ? [group] : [];
}

const unfinished = (group: string, { api }: Installation): Finding =>
  fault(
    `a move of ${group} is under way, or was stopped`,
    `unless it is still running, run the same "${api.name} crd" command again to finish it, or add --abandon`,
  );

export const backInEtcd = (group: string, apiServices: readonly string[], { api }: Installation): Finding =>
  fault(
    `${group} has moved out of etcd, but a CRD has brought back ${apiServices.join(', ')}, in which clients see none ` +
      'of its objects',
    `give the server that CRD, as "helm upgrade --reset-then-reuse-values" does, then run "${api.name} crd move-in ` +
      `${group}". Do not delete the group's other APIServices: the garbage collector would delete all that its objects own`,
  );

/** These APIServices outlast an uninstall for as long as one of their group's CRDs is installed. */
async function leftBehind(installation: Installation): Promise<Finding[]> {
  return listAt(await installation.get(API_SERVICES_PATH), 'items').flatMap((apiService) => {
    const label = (key: string) => stringAt(apiService, 'metadata', 'labels', `app.kubernetes.io/${key}`);
    const isServiceGone = stringAt(conditionOf(apiService, 'Available'), 'reason') === 'ServiceNotFound';
    if (label('name') !== CRD_SERVER_NAME || !isServiceGone) return [];
    const name = stringAt(apiService, 'metadata', 'name');
    return fault(
      `the APIService ${name} has outlived its server, so no namespace can finish being deleted`,
      `install the release ${label('instance')} again. Or, to take the objects of ${groupIn(name)} out of the cluster, ` +
        'delete its CRDs, which takes its APIServices too',
    );
  });
}
