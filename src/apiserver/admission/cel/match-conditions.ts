import { listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import type { PluginContext } from '../standard-plugin.js';
import { Evaluation, subjectOf } from './evaluation.js';
import { Expression } from './expression.js';

/** The cost of the match conditions of one policy or webhook, as in Kubernetes. */
const MAX_CONDITIONS_COST = 2_500_000;

/** `isOurs` is set if any of the errors is this server's own: Kubernetes might have found that condition false. */
export type ConditionsResult =
  { kind: 'match' } | { kind: 'skip' } | { kind: 'error'; message: string; isOurs: boolean };

export interface MatchConditions {
  evaluate(request: AdmissionRequest, version: KindVersion, context: PluginContext): Promise<ConditionsResult>;
}

/** From the value of a `matchConditions` field. Never throws: what cannot be read gives an error when evaluated. */
export function compileMatchConditions(value: unknown): MatchConditions {
  return orBroken(() => {
    const conditions = parseConditions(value);
    return {
      async evaluate(request, version, context) {
        if (conditions.length === 0) return { kind: 'match' };
        return testConditions(conditions, new Evaluation(await subjectOf(request, version, context)));
      },
    };
  });
}

function orBroken(compile: () => MatchConditions): MatchConditions {
  try {
    return compile();
  } catch (error) {
    return { evaluate: () => Promise.resolve({ kind: 'error', message: messageOf(error), isOurs: true }) };
  }
}

export const parseConditions = (matchConditions: unknown): Expression[] =>
  listAt({ matchConditions }, 'matchConditions').map((condition) => new Expression(stringAt(condition, 'expression')));

/** One false condition outweighs errors in the others. */
export async function testConditions(
  conditions: readonly Expression[],
  evaluation: Evaluation,
): Promise<ConditionsResult> {
  const errors = new Set<string>();
  let isOurs = false;
  for (const condition of conditions) {
    const result = await evaluation.test(condition, MAX_CONDITIONS_COST);
    if (result === false) return { kind: 'skip' };
    if (result === true) continue;
    errors.add(result.message);
    isOurs ||= result.isOurs;
  }
  if (errors.size === 0) return { kind: 'match' };
  const message = [...errors].join(', ');
  return { kind: 'error', message: errors.size > 1 ? `[${message}]` : message, isOurs };
}
