import { Evaluation, type PolicyInputs, type Subject } from '../../cel/evaluation.js';
import { ExpressionError, type Expression } from '../../cel/expression.js';
import { testConditions } from '../../cel/match-conditions.js';
import type { PolicyCheck } from '../../standard-plugin.js';
import type { CommonSpec } from '../policy.js';
import type { ValidatingSpec, Validation } from './spec.js';

/** The result of a `messageExpression`, as in Kubernetes. A longer one gives way to the fixed message. */
const MAX_MESSAGE_BYTES = 5 * 1024;
/** The value of a policy's audit annotation, as in Kubernetes. A longer one is cut. */
const MAX_ANNOTATION_LENGTH = 10 * 1024;

/** A validation that was false, or an expression that had no value. */
export interface Failure {
  readonly index: number;
  readonly message: string;
  readonly reason?: string;
  readonly errorType: PolicyCheck['errorType'];
  /** Whether kube-apiserver might have had a value. */
  readonly isOurs?: boolean;
}

export interface ValidateResult {
  readonly failures: readonly Failure[];
  readonly annotations: readonly { key: string; value: string }[];
  readonly annotationErrors: readonly Failure[];
}

/** What a policy says of one write, given one param. */
export async function evaluatePolicy(
  spec: CommonSpec & ValidatingSpec,
  subject: Subject,
  inputs: PolicyInputs,
): Promise<ValidateResult> {
  const start = (given: PolicyInputs): Evaluation => new Evaluation(subject, { ...given, variables: spec.variables });
  // Kubernetes shows match conditions no namespaceObject.
  const conditions = await testConditions(spec.conditions, start({ params: inputs.params }));
  if (conditions.kind !== 'match') {
    const failures = conditions.kind === 'skip' ? [] : [failureOf({ ...conditions, type: 'invalid_error' })];
    return { failures, annotations: [], annotationErrors: [] };
  }
  return {
    failures: await validate(spec.validations, start(inputs)),
    ...(await annotate(spec.auditAnnotations, start(inputs))),
  };
}

const failureOf = (
  { message, type, isOurs }: Pick<Failure, 'message' | 'isOurs'> & Pick<ExpressionError, 'type'>,
  index = 0,
): Failure => ({ index, message, errorType: type, isOurs });

async function validate(validations: readonly Validation[], evaluation: Evaluation): Promise<Failure[]> {
  const failures: Failure[] = [];
  for (const [index, validation] of validations.entries()) {
    const result = await evaluation.test(validation.expression);
    if (result === false) {
      const message = await messageFor(validation, evaluation);
      failures.push({ index, message, reason: validation.reason, errorType: 'no_error' });
    } else if (result !== true) {
      failures.push(failureOf(result, index));
      if (result.type === 'out_of_budget') break;
    }
  }
  return failures;
}

async function messageFor({ expression, message, messageExpression }: Validation, evaluation: Evaluation) {
  const value = messageExpression && (await evaluation.valueOf(messageExpression));
  const computed = typeof value === 'string' ? value.trim() : '';
  if (computed && !computed.includes('\n') && Buffer.byteLength(computed) <= MAX_MESSAGE_BYTES) return computed;
  return message || `failed expression: ${expression.source.trim()}`;
}

async function annotate(
  expressions: ReadonlyMap<string, Expression>,
  evaluation: Evaluation,
): Promise<Omit<ValidateResult, 'failures'>> {
  const annotations = [];
  const annotationErrors = [];
  for (const [key, expression] of expressions) {
    const value = await evaluation.valueOf(expression);
    if (typeof value === 'string') {
      if (value.trim()) annotations.push({ key, value: value.trim().slice(0, MAX_ANNOTATION_LENGTH) });
    } else if (value instanceof ExpressionError) {
      annotationErrors.push(failureOf(value));
    } else if (value !== null) {
      const message = `valueExpression '${expression.source}' must evaluate to a string or null`;
      annotationErrors.push(failureOf({ type: 'invalid_error', message }));
    }
  }
  return { annotations, annotationErrors };
}
