// What Kubernetes asks of a CRD's rules before it accepts the CRD.
import { cause, fieldError, type FieldError } from '../../machinery/errors/field-errors.js';
import type { SchemaNode, ValidationRule } from '../../machinery/scheme/schema.js';
import { assessRules, type Assessment } from './compile-rule.js';
import { resolveFieldPath } from './field-path.js';
import { mostInRequest } from './schema-types.js';

/** The estimated cost of one rule in a CRD, over all the values that it can apply to. As in Kubernetes. */
const MAX_ESTIMATED_RULE_COST = 10_000_000;
/** The estimated cost of all the rules in one version of a CRD. As in Kubernetes. */
const MAX_ESTIMATED_SCHEMA_COST = 100_000_000;
const COSTLIEST_RULES_NAMED = 4;

const REASONS = ['FieldValueDuplicate', 'FieldValueForbidden', 'FieldValueInvalid', 'FieldValueRequired'];

interface Place {
  readonly path: string;
  /** How many values of an object can have this schema, if every list and map around them has a bound. */
  readonly count: number | undefined;
  /** The outermost list around it whose items cannot be followed from one state of an object to the next. */
  readonly unkeyedList: string | undefined;
}

interface Findings {
  readonly malformed: FieldError[];
  readonly refused: FieldError[];
  readonly costs: { readonly path: string; readonly cost: number }[];
}

/** The schema must be structural. `path` is its own, such as `spec.versions[0].schema.openAPIV3Schema`. */
export function checkRules(root: SchemaNode, path: string): FieldError[] {
  const findings: Findings = { malformed: [], refused: [], costs: [] };
  visit(root, { path, count: 1, unkeyedList: undefined }, findings);
  return [...findings.malformed, ...findings.refused, ...totalCostErrors(findings.costs, path)];
}

function visit(node: SchemaNode, place: Place, findings: Findings): void {
  if (!node.uses('x-kubernetes-validations')) return;
  const earlier = findings.malformed.length;
  for (const [child, inside] of childrenOf(node, place)) visit(child, inside, findings);

  const rules = node.schema['x-kubernetes-validations'] ?? [];
  const path = `${place.path}.x-kubernetes-validations`;
  findings.malformed.push(...rules.flatMap((rule, at) => formErrors(rule, node, `${path}[${at}]`)));
  if (rules.length === 0 || findings.malformed.length > earlier) return;
  const assessed = assessRules(node);
  if (!assessed) {
    const why = 'failed to construct type information for x-kubernetes-validations rules: the schema has no type';
    findings.refused.push(cause('InternalError', path, 'Internal error', why));
    return;
  }
  const count = place.count ?? mostInRequest(node);
  assessed.forEach((each, at) => checkExpressions(each, { ...place, path: `${path}[${at}]`, count }, findings));
}

function* childrenOf(node: SchemaNode, { path, count, unkeyedList }: Place): Generator<[SchemaNode, Place]> {
  const { schema, items, values } = node;
  const isMap = schema.type === 'object' && schema.additionalProperties !== undefined;
  const each = schema.type === 'array' ? schema.maxItems : isMap ? schema.maxProperties : 1;
  const below = {
    count: count === undefined || each === undefined ? undefined : count * Math.max(0, each),
    unkeyedList,
  };
  if (values) yield [values, { ...below, path: `${path}.additionalProperties` }];
  for (const key of Object.keys(schema.properties ?? {})) {
    const field = node.declared(key);
    if (field) yield [field, { ...below, path: `${path}.properties[${key}]` }];
  }
  const unkeyed = unkeyedList ?? (schema['x-kubernetes-list-type'] === 'map' ? undefined : path);
  if (items) yield [items, { ...below, path: `${path}.items`, unkeyedList: unkeyed }];
}

const isBlank = (text: string): boolean => text !== '' && text.trim() === '';
const hasLineBreak = (text: string): boolean => /[\n\r]/.test(text);

function formErrors(validation: ValidationRule, node: SchemaNode, path: string): FieldError[] {
  const { messageExpression = '', reason, fieldPath = '' } = validation;
  const badPath = (why: string) => fieldError.invalid(`${path}.fieldPath`, fieldPath, why);
  return [
    messageError(validation, path),
    isBlank(messageExpression) &&
      fieldError.required(`${path}.messageExpression`, 'messageExpression must be non-empty if specified'),
    reason !== undefined && !REASONS.includes(reason) && fieldError.notSupported(`${path}.reason`, reason, REASONS),
    isBlank(fieldPath) && badPath('must be non-empty if specified'),
    hasLineBreak(fieldPath) && badPath('must not contain line breaks'),
    resolveFieldPath(node, fieldPath) === undefined && badPath('must be a valid path'),
  ].filter((error) => error !== false);
}

function messageError({ rule = '', message = '' }: Partial<ValidationRule>, path: string): FieldError | false {
  if (rule.trim() === '') return fieldError.required(`${path}.rule`, 'rule is not specified');
  if (isBlank(message)) return fieldError.invalid(`${path}.message`, message, 'must be non-empty if specified');
  if (hasLineBreak(message.trim()))
    return fieldError.invalid(`${path}.message`, message, 'must not contain line breaks');
  const isNeeded = message === '' && hasLineBreak(rule.trim());
  return isNeeded && fieldError.required(`${path}.message`, 'message must be specified if rule contains line breaks');
}

function checkExpressions(
  assessment: Assessment,
  place: Place & { count: number },
  { refused, costs }: Findings,
): void {
  const { source, rule } = assessment;
  for (const part of typeof rule === 'string' ? (['rule'] as const) : (['rule', 'messageExpression'] as const)) {
    const [path, assessed] = [`${place.path}.${part}`, assessment[part]];
    if (typeof assessed === 'string') refused.push(fieldError.invalid(path, source[part], assessed));
    if (typeof assessed !== 'object') continue;
    const cost = assessed.cost * (part === 'rule' ? place.count : 1);
    costs.push({ path, cost });
    const factor = cost / MAX_ESTIMATED_RULE_COST;
    if (factor > 1) refused.push(overBudget(path, `estimated ${part} cost`, factor));
  }
  if (typeof rule === 'string') return;
  if (rule.readsOldSelf && place.unkeyedList !== undefined) {
    const why = `oldSelf cannot be used on the uncorrelatable portion of the schema within ${place.unkeyedList}`;
    refused.push(fieldError.invalid(`${place.path}.rule`, source.rule, why));
  } else if (!rule.readsOldSelf && source.optionalOldSelf !== undefined) {
    const why = 'may not be set if oldSelf is not used in rule';
    refused.push(fieldError.invalid(`${place.path}.optionalOldSelf`, source.optionalOldSelf, why));
  }
}

function totalCostErrors(costs: Findings['costs'], path: string): FieldError[] {
  const factor = costs.reduce((total, { cost }) => total + cost, 0) / MAX_ESTIMATED_SCHEMA_COST;
  if (factor <= 1) return [];
  const share = 'contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema';
  return [
    ...costs
      .filter(({ cost }) => cost >= MAX_ESTIMATED_SCHEMA_COST / 100)
      .sort((a, b) => b.cost - a.cost)
      .slice(0, COSTLIEST_RULES_NAMED)
      .map((costly) => fieldError.forbidden(costly.path, share)),
    overBudget(path, 'x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema', factor),
  ];
}

function overBudget(path: string, subject: string, factor: number): FieldError {
  const shown = factor > 100 ? 'more than 100' : factor.toFixed(factor < 1.5 ? 6 : 1);
  const advice =
    'try simplifying the rule, or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared';
  return fieldError.forbidden(path, `${subject} exceeds budget by factor of ${shown}x (${advice})`);
}
