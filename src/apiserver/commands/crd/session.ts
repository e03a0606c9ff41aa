import { stringAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import type { ClusterClient } from '../../cluster/connect.js';
import type { ServerAddress } from '../../move/api-services.js';
import { send } from '../../move/calls.js';
import { linesOf, type Finding } from '../doctor/finding.js';
import { confirm, counted, say, type Terminal } from '../terminal.js';

export interface MoveFlags {
  readonly service?: ServerAddress['service'];
  readonly caFile?: string;
  readonly kubeconfig?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly abandon?: boolean;
  readonly discardConflicts?: boolean;
  /** In bytes. */
  readonly etcdRequestSize?: number;
  readonly etcdQuota?: number;
  /** In milliseconds. */
  readonly settle?: number;
}

/** One run of a `crd` command. */
export interface Session {
  readonly client: ClusterClient;
  readonly group: string;
  readonly flags: MoveFlags;
  readonly terminal: Terminal;
}

export interface Plan {
  readonly title: string;
  readonly steps: readonly string[];
  /** By the name of each check. */
  readonly checks: Readonly<Record<string, readonly Finding[]>>;
}

/** Shows a plan, and throws if a check has failed or the user says no. False on a dry run. */
export async function approve({ flags, terminal }: Session, { title, steps, checks }: Plan): Promise<boolean> {
  const findings = Object.entries(checks).flatMap(([name, found]) => found.map((finding) => ({ name, finding })));
  const lines = [
    `Plan: ${title}`,
    ...steps.map((step, index) => `  ${index + 1}. ${step}`),
    ...(findings.length > 0 ? ['Checks:'] : []),
    ...findings.flatMap(({ name, finding }) => linesOf(name, finding)).map((line) => `  ${line}`),
  ];
  for (const line of lines) say(terminal.stdout, line);
  const faults = findings.filter(({ finding }) => finding.verdict !== 'ok').length;
  if (faults > 0) throw new Error(`${counted(faults, 'check')} failed; nothing was changed`);
  if (flags.dryRun) say(terminal.stdout, 'This was a dry run; nothing was changed.');
  else if (!flags.yes) await confirm(terminal, 'Carry out this plan?');
  return !flags.dryRun;
}

export interface Right {
  readonly verbs: readonly string[];
  readonly group: string;
  readonly resource: string;
}

/** Those that the user does not have, each as `VERB RESOURCE.GROUP`. */
export async function missingRights({ client }: Session, rights: readonly Right[]): Promise<string[]> {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  const missing: string[] = [];
  for (const { verbs, group, resource } of rights) {
    for (const verb of verbs) {
      const body = { spec: { resourceAttributes: { verb, group, resource } } };
      const review = await send({ client }, { method: 'POST', path, body });
      if (valueAt(review, ['status', 'allowed']) !== true) missing.push(`${verb} ${resource}.${group}`);
    }
  }
  return missing;
}

export const nameOf = (object: unknown): string => stringAt(object, 'metadata', 'name');
