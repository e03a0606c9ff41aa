import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Selector } from '../../../machinery/selectors/requirement.js';
import { Expression } from '../cel/expression.js';
import { parseConditions } from '../cel/match-conditions.js';
import { parseLabelSelectorObject } from '../matching/match-resources.js';
import { inRunningOrder, type RuleOrigin } from '../rule-source.js';
import { mayMatch, parseMatch, type Match } from './match.js';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';

/** What sets validating and mutating policies apart. `Spec` is the part of a policy's spec that only its type has. */
export interface PolicyType<Spec> {
  readonly kind: string;
  readonly policies: string;
  readonly bindings: string;
  /** Throws if it cannot be read. */
  readonly parseSpec: (spec: unknown) => Spec;
  readonly expressionsOf: (spec: Spec) => Expression[];
}

/** In place of a spec that could not be read. It refuses each write that it may be about. */
export interface Unreadable {
  readonly problem: string;
}

interface Matching<Spec> {
  readonly name: string;
  readonly origin: RuleOrigin;
  readonly match: Match;
  readonly spec: Spec | Unreadable;
}

export interface Policy<Spec = unknown> extends Matching<CommonSpec & Spec> {
  readonly ignoresFailure: boolean;
}

export interface CommonSpec {
  readonly paramKind: ParamKind | undefined;
  readonly conditions: readonly Expression[];
  readonly variables: ReadonlyMap<string, Expression>;
}

export interface ParamKind {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Binding extends Matching<BindingSpec> {
  readonly policyName: unknown;
}

export interface BindingSpec {
  readonly paramRef: ParamRef | undefined;
  /** A mutating policy's binding has none. */
  readonly actions: readonly Action[];
}

export interface ParamRef {
  /** Empty if the selector chooses. */
  readonly name: string;
  readonly namespace: string;
  readonly selector: Selector;
  readonly isRequired: boolean;
}

export interface BoundPolicy<Spec> extends Policy<Spec> {
  readonly bindings: readonly Binding[];
}

const ACTIONS = ['Deny', 'Warn', 'Audit'] as const;
export type Action = (typeof ACTIONS)[number];

interface Scope {
  /** All that the server serves. */
  readonly kinds: readonly Kind[];
  readonly origin: RuleOrigin;
}

export const isUnreadable = (spec: object): spec is Unreadable => 'problem' in spec;

/** Undefined if it names none of the kinds. The rest of such a policy is not read, and costs nothing. */
export function parsePolicy<Spec>(type: PolicyType<Spec>, object: unknown, scope: Scope): Policy<Spec> | undefined {
  const policy = readMatching(object, { field: 'matchConstraints', ...scope }, (spec) => ({
    paramKind: optional(spec, 'paramKind', (value) => ({
      apiVersion: stringAt(value, 'apiVersion'),
      kind: stringAt(value, 'kind'),
    })),
    conditions: parseConditions(valueAt(spec, ['matchConditions'])),
    variables: namedExpressions(listAt(spec, 'variables'), 'name', 'expression'),
    ...type.parseSpec(spec),
  }));
  return policy && { ...policy, ignoresFailure: valueAt(object, ['spec', 'failurePolicy']) === 'Ignore' };
}

/** Undefined if it names none of the kinds. */
export function parseBinding(object: unknown, scope: Scope): Binding | undefined {
  const binding = readMatching(object, { field: 'matchResources', ...scope }, (spec) => ({
    paramRef: optional(spec, 'paramRef', (value) => ({
      name: stringAt(value, 'name'),
      namespace: stringAt(value, 'namespace'),
      selector: parseLabelSelectorObject(valueAt(value, ['selector'])),
      isRequired: stringAt(value, 'parameterNotFoundAction') === 'Deny',
    })),
    actions: stringsAt(spec, 'validationActions').map(parseAction),
  }));
  return binding && { ...binding, policyName: valueAt(object, ['spec', 'policyName']) };
}

/** The policies that have a binding of their own origin, in running order. */
export function bindPolicies<Spec>(
  policies: readonly (Policy<Spec> | undefined)[],
  bindings: readonly (Binding | undefined)[],
): BoundPolicy<Spec>[] {
  const byPolicy = new Map<string, Binding[]>();
  for (const binding of sorted(bindings)) {
    const key = JSON.stringify([binding.origin, binding.policyName]);
    if (!byPolicy.get(key)?.push(binding)) byPolicy.set(key, [binding]);
  }
  return sorted(policies).flatMap((policy) => {
    const own = byPolicy.get(JSON.stringify([policy.origin, policy.name]));
    return own ? [{ ...policy, bindings: own }] : [];
  });
}

const sorted = <T extends Matching<unknown>>(all: readonly (T | undefined)[]): T[] =>
  all.filter((each) => each !== undefined).sort(inRunningOrder);

function readMatching<Spec>(
  object: unknown,
  { field, kinds, origin }: Scope & { field: string },
  read: (spec: unknown) => Spec,
): Matching<Spec> | undefined {
  const name = stringAt(object, 'metadata', 'name');
  const spec = valueAt(object, ['spec']);
  // Rules that cannot be read may be about anything.
  let match = parseMatch({});
  try {
    match = parseMatch(valueAt(spec, [field]));
    return mayMatch(match, kinds) ? { name, origin, match, spec: read(spec) } : undefined;
  } catch (error) {
    return { name, origin, match, spec: { problem: messageOf(error) } };
  }
}

function optional<T>(spec: unknown, field: string, read: (value: unknown) => T): T | undefined {
  const value = valueAt(spec, [field]);
  return value === undefined || value === null ? undefined : read(value);
}

export const namedExpressions = (items: unknown[], nameField: string, sourceField: string): Map<string, Expression> =>
  new Map(items.map((item) => [stringAt(item, nameField), new Expression(stringAt(item, sourceField))]));

function parseAction(written: string): Action {
  const action = ACTIONS.find((known) => known === written);
  if (!action) throw new Error(`${JSON.stringify(written)} is not a known validation action`);
  return action;
}
