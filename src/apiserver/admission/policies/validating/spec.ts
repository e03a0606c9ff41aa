import { listAt, stringAt } from '../../../../client/fields.js';
import { Expression } from '../../cel/expression.js';
import { namedExpressions, type PolicyType } from '../policy.js';

export interface ValidatingSpec {
  readonly validations: readonly Validation[];
  readonly auditAnnotations: ReadonlyMap<string, Expression>;
}

export interface Validation {
  readonly expression: Expression;
  readonly message: string;
  readonly messageExpression: Expression | undefined;
  readonly reason: string;
}

export const VALIDATING: PolicyType<ValidatingSpec> = {
  kind: 'ValidatingAdmissionPolicy',
  policies: 'validatingadmissionpolicies',
  bindings: 'validatingadmissionpolicybindings',
  parseSpec: (spec) => ({
    validations: listAt(spec, 'validations').map(parseValidation),
    auditAnnotations: namedExpressions(listAt(spec, 'auditAnnotations'), 'key', 'valueExpression'),
  }),
  expressionsOf: ({ validations, auditAnnotations }) => [
    ...validations.flatMap(({ expression, messageExpression }) => [expression, messageExpression ?? []].flat()),
    ...auditAnnotations.values(),
  ],
};

function parseValidation(value: unknown): Validation {
  const messageSource = stringAt(value, 'messageExpression');
  return {
    expression: new Expression(stringAt(value, 'expression')),
    message: stringAt(value, 'message').trim(),
    messageExpression: messageSource ? new Expression(messageSource) : undefined,
    reason: stringAt(value, 'reason'),
  };
}
