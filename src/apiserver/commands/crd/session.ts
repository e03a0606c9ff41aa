import type { ClusterClient } from '../../cluster/connect.js';
import type { ServerAddress } from '../../move/api-services.js';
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
