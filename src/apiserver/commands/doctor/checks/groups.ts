import { stringAt } from '../../../../client/fields.js';
import { jsonEqual, valueAt } from '../../../../machinery/json.js';
import { apiServiceNames, groupIn } from '../../../cluster/api-services.js';
import { crdDifferences } from '../../../cluster/crd-difference.js';
import { installedCrds } from '../../../cluster/installed-crds.js';
import { fault, ok, orElse, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';
import { backInEtcd, groupsInBetween, routes } from './moves.js';

/** Who serves each version of a group, by the names of its APIServices. */
interface Routes {
  readonly here: string[];
  readonly etcd: string[];
  /** Each with its Service. */
  readonly others: string[];
  readonly missing: string[];
}

/** Where each group of a server of CRDs is served, and whether the cluster's CRDs agree with the server's. */
export async function checkGroups(installation: Installation): Promise<Finding[]> {
  const crds = await installedCrds(installation.client, new Set(installation.groups));
  const inBetween = await groupsInBetween(installation);
  const findings: Finding[] = [];
  for (const group of installation.groups.filter((each) => !inBetween.has(each))) {
    const ofGroup = crds.filter((crd) => stringAt(crd, 'spec', 'group') === group);
    findings.push(...(await judge(group, ofGroup, installation)));
  }
  return findings;
}

/** The part of the installation that the aggregator is meant to reach already. */
export async function movedIn(installation: Installation): Promise<Installation> {
  const groups = new Set<string>();
  for (const group of installation.groups) {
    const { etcd, others, missing } = await routesOf(group, installation);
    if (etcd.length + others.length + missing.length === 0) groups.add(group);
  }
  return installation.withResources(installation.api.resources.filter(({ kind }) => groups.has(kind.group)));
}

async function judge(group: string, crds: readonly unknown[], installation: Installation): Promise<Finding[]> {
  const { here, etcd, others, missing } = await routesOf(group, installation);
  const moveIn = `${installation.api.name} crd move-in ${group}`;
  if (others.length > 0) {
    const cure = 'a group has one server: take it out of the CRDs of the one that does not hold its objects';
    return [fault(`${group} is served by another server: ${others.join(', ')}`, cure)];
  }
  const faults = crds.flatMap((crd) => disagreement(crd, installation));
  if (here.length === 0 && crds.length > 0)
    return orElse(faults, ok(`${group} is in etcd, and waits to be moved`, moveIn));

  if (etcd.length > 0) return [backInEtcd(group, etcd, installation)];
  for (const name of missing) {
    const cure = `a running server registers it, so read why none has: ${installation.logsCommand}`;
    faults.push(fault(`the APIService ${name} is missing`, cure));
  }
  return orElse(faults, ok(`${group} is served here`));
}

async function routesOf(group: string, installation: Installation): Promise<Routes> {
  const services = await routes(installation);
  const names = [...services.keys()].filter((name) => groupIn(name) === group);
  const isHere = (name: string) => services.get(name)?.startsWith(`${installation.namespace}/`);
  return {
    here: names.filter(isHere),
    etcd: names.filter((name) => isHere(name) === undefined),
    others: names.filter((name) => isHere(name) === false).map((name) => `${name} by ${String(services.get(name))}`),
    missing: apiServiceNames(installation.kinds).filter((name) => groupIn(name) === group && !services.has(name)),
  };
}

function disagreement(crd: unknown, installation: Installation): Finding[] {
  const name = stringAt(crd, 'metadata', 'name');
  const served = installation.kinds.find((kind) => kind.crd?.metadata.name === name)?.crd;
  if (served === undefined) {
    const summary = `the server lacks the CRD ${name}, and a group has only one server`;
    return [fault(summary, `add it to the server's CRDs: ${upgrade(installation)}`)];
  }
  if (jsonEqual(meaningOf(served.spec), meaningOf(valueAt(crd, ['spec'])))) return [];
  const [difference = 'no data is lost by that, but the server goes by its own rules'] = crdDifferences(crd, served);
  return [
    fault(
      `the cluster's CRD ${name} differs from the server's: ${difference}`,
      `if the cluster's is the newer, give it to the server: ${upgrade(installation)}. If not, apply the newer one`,
    ),
  ];
}

const upgrade = ({ release }: Installation): string =>
  release
    ? `run "helm upgrade ${release} CHART --reset-then-reuse-values", with the file if the release has it as one`
    : 'restart it with that file';

/** Fields whose zero value says something. kube-apiserver leaves the others out. */
const ZERO_MATTERS = /^(default|minimum|maximum|max(Items|Length|Properties)|additionalProperties|status|\d+)$/;

/** A CRD's spec without what differs between a file and the cluster's copy of it. */
const meaningOf = (spec: unknown): unknown =>
  JSON.parse(JSON.stringify(spec), (key, value: unknown) => {
    const isZero = !value || (typeof value === 'object' && Object.keys(value).length === 0);
    const isInjected = key === 'caBundle' && typeof value === 'string';
    return isInjected || (isZero && !ZERO_MATTERS.test(key)) ? undefined : value;
  });
