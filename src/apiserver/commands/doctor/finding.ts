import { hasCode } from '../../../client/api-error.js';
import { messageOf } from '../../../machinery/errors/message-of.js';

export interface Finding {
  readonly verdict: 'ok' | 'warning' | 'fault' | 'unknown';
  readonly summary: string;
  /** What to do next. */
  readonly advice?: string;
}

export const ok = (summary: string, advice?: string): Finding => ({ verdict: 'ok', summary, advice });

export const fault = (summary: string, cure: string): Finding => ({ verdict: 'fault', summary, advice: cure });

/** All works, but a failure would cost more than it need. */
export const warning = (summary: string, cure: string): Finding => ({ verdict: 'warning', summary, advice: cure });

/** A check that could not be made, which is no pass. */
export const unchecked = (error: unknown): Finding => ({
  verdict: 'unknown',
  summary: `not checked: ${messageOf(error)}`,
  advice: hasCode(error, 403) ? 'run doctor as a user who may do that, such as a cluster admin' : undefined,
});

export const orElse = (findings: Finding[], fine: Finding): Finding[] => (findings.length > 0 ? findings : [fine]);

const LABELS = { ok: 'ok', warning: 'WARNING', fault: 'FAULT', unknown: 'UNKNOWN' };
const LABEL_WIDTH = 8;

export function linesOf(check: string, { verdict, summary, advice }: Finding): string[] {
  const lines = [`${LABELS[verdict].padEnd(LABEL_WIDTH)}${check}: ${summary}`];
  if (advice) lines.push(`${' '.repeat(LABEL_WIDTH)}${verdict === 'ok' ? 'next' : 'cure'}: ${advice}`);
  // Messages come from the cluster's objects, and must not forge a line or steer the terminal.
  return lines.map((line) => line.replace(/\p{Cc}+/gu, ' ').trimEnd());
}
