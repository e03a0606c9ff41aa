import { pluralOf } from '../codegen/read/kinds.js';
import { builtInKinds } from '../core/schemas.js';
import { VERSION_NAME } from '../machinery/scheme/scheme.js';
import { checkDnsLabel, checkDnsSubdomain } from '../machinery/validation/names.js';
import { library } from './library.js';

/** The project's types import these, or its generated code relies on them. */
const TAKEN_KINDS = ['HubObject', 'VersionedObject', 'Int32'];
const MISREAD_KINDS = ['List', 'Namespace'];
/** Others under k8s.io, such as custom.metrics.k8s.io, are meant for aggregated servers. */
const BUILT_IN_GROUPS = builtInKinds.map(({ apiVersion }) => apiVersion.split('/')[0]);

interface Asked {
  readonly name: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** Checked so that each can stand, as it is, in TypeScript, JSON, YAML and a shell. */
export function projectNames({ name, group, version, kind }: Asked): Asked & { singular: string; plural: string } {
  refuseIf(`the project's name ${JSON.stringify(name)}`, 'choose another with --name', [
    ...checkDnsLabel(name),
    // Its controller's Deployment and Lease have a longer one.
    ...(name.length > 52 ? ['must have 52 characters at most'] : []),
    ...(/^\d/.test(name) ? ['must start with a letter'] : []),
    ...(name === 'default' || name.startsWith('kube-') ? ["names its namespace, and that one is the cluster's"] : []),
    ...(name === library.name ? ["is the library's own"] : []),
  ]);
  refuseIf(`--group ${JSON.stringify(group)}`, 'use a domain of yours, such as lamps.example.com', [
    ...checkDnsSubdomain(group),
    ...(group.includes('.') ? [] : ['must hold a dot']),
    ...(BUILT_IN_GROUPS.includes(group) ? ['is one that kube-apiserver serves itself'] : []),
  ]);
  refuseIf(`--api-version ${JSON.stringify(version)}`, 'write it like v1, v2beta1 or v1alpha3', [
    ...(VERSION_NAME.test(version) ? [] : ["is not a version's name"]),
  ]);
  const singular = kind.toLowerCase();
  const plural = pluralOf(singular);
  refuseIf(`--kind ${JSON.stringify(kind)}`, 'write it like DeskLamp', [
    ...(/^[A-Z][A-Za-z0-9]*$/.test(kind) ? [] : ['must be a capital, and then letters and digits']),
    ...(TAKEN_KINDS.includes(kind) ? ['is a type of the library'] : []),
    ...(MISREAD_KINDS.includes(kind) ? ['is one that kubectl takes for its own'] : []),
    ...checkDnsLabel(plural),
  ]);
  return { name, group, version, kind, singular, plural };
}

function refuseIf(subject: string, advice: string, [problem]: readonly string[]): void {
  if (problem !== undefined) throw new Error(`${subject} cannot be used: ${problem}; ${advice}`);
}
