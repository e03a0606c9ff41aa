import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { Selector } from '../../../machinery/selectors/requirement.js';
import { Expression } from '../cel/expression.js';
import { parseConditions } from '../cel/match-conditions.js';
import { parseLabelSelectorObject } from '../matching/match-resources.js';
import { parseMatch, type Match } from './match.js';

/** In place of a spec that could not be read. It counts as an error on every write, so that it fails closed. */
export interface Unreadable {
  readonly problem: string;
}

export interface Policy {
  readonly name: string;
  readonly ignoresFailure: boolean;
  readonly spec: PolicySpec | Unreadable;
}

export interface PolicySpec {
  readonly match: Match;
  readonly paramKind: ParamKind | undefined;
  readonly conditions: readonly Expression[];
  readonly variables: ReadonlyMap<string, Expression>;
  readonly validations: readonly Validation[];
  readonly auditAnnotations: ReadonlyMap<string, Expression>;
}

export interface ParamKind {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Validation {
  readonly expression: Expression;
  readonly message: string;
  readonly messageExpression: Expression | undefined;
  readonly reason: string;
}

export interface Binding {
  readonly name: string;
  readonly policyName: unknown;
  readonly spec: BindingSpec | Unreadable;
}

export interface BindingSpec {
  readonly match: Match;
  readonly paramRef: ParamRef | undefined;
  readonly actions: readonly Action[];
}

export interface ParamRef {
  /** Empty if the selector chooses. */
  readonly name: string;
  readonly namespace: string;
  readonly selector: Selector;
  readonly isRequired: boolean;
}

const ACTIONS = ['Deny', 'Warn', 'Audit'] as const;
export type Action = (typeof ACTIONS)[number];

export const parsePolicy = (object: unknown): Policy => ({
  name: stringAt(object, 'metadata', 'name'),
  ignoresFailure: valueAt(object, ['spec', 'failurePolicy']) === 'Ignore',
  spec: readSpec(object, (spec) => ({
    match: parseMatch(valueAt(spec, ['matchConstraints'])),
    paramKind: optional(spec, 'paramKind', (value) => ({
      apiVersion: stringAt(value, 'apiVersion'),
      kind: stringAt(value, 'kind'),
    })),
    conditions: parseConditions(valueAt(spec, ['matchConditions'])),
    variables: namedExpressions(listAt(spec, 'variables'), 'name', 'expression'),
    validations: listAt(spec, 'validations').map(parseValidation),
    auditAnnotations: namedExpressions(listAt(spec, 'auditAnnotations'), 'key', 'valueExpression'),
  })),
});

export const parseBinding = (object: unknown): Binding => ({
  name: stringAt(object, 'metadata', 'name'),
  policyName: valueAt(object, ['spec', 'policyName']),
  spec: readSpec(object, (spec) => ({
    match: parseMatch(valueAt(spec, ['matchResources'])),
    paramRef: optional(spec, 'paramRef', (value) => ({
      name: stringAt(value, 'name'),
      namespace: stringAt(value, 'namespace'),
      selector: parseLabelSelectorObject(valueAt(value, ['selector'])),
      isRequired: stringAt(value, 'parameterNotFoundAction') === 'Deny',
    })),
    actions: stringsAt(spec, 'validationActions').map(parseAction),
  })),
});

function readSpec<Spec>(object: unknown, read: (spec: unknown) => Spec): Spec | Unreadable {
  try {
    return read(valueAt(object, ['spec']));
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function optional<T>(spec: unknown, field: string, read: (value: unknown) => T): T | undefined {
  const value = valueAt(spec, [field]);
  return value === undefined || value === null ? undefined : read(value);
}

const namedExpressions = (items: unknown[], nameField: string, sourceField: string): Map<string, Expression> =>
  new Map(items.map((item) => [stringAt(item, nameField), new Expression(stringAt(item, sourceField))]));

function parseValidation(value: unknown): Validation {
  const messageSource = stringAt(value, 'messageExpression');
  return {
    expression: new Expression(stringAt(value, 'expression')),
    message: stringAt(value, 'message').trim(),
    messageExpression: messageSource ? new Expression(messageSource) : undefined,
    reason: stringAt(value, 'reason'),
  };
}

function parseAction(written: string): Action {
  const action = ACTIONS.find((known) => known === written);
  if (!action) throw new Error(`${JSON.stringify(written)} is not a known validation action`);
  return action;
}
