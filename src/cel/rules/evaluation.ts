import {
  fieldError,
  MAX_CAUSES,
  NO_FIELD,
  quote,
  shortened,
  type FieldError,
} from '../../machinery/errors/field-errors.js';
import type { ValidationRule } from '../../machinery/scheme/schema.js';
import { fieldPath } from '../../machinery/scheme/walk.js';
import type { Program } from '../environment.js';
import { CelError, CostLimitError, UnsupportedError } from '../errors.js';
import { trim } from '../library/strings.js';
import { Meter } from '../meter.js';
import { untypedView } from '../values/json-view.js';
import { Optional, type Value } from '../values/value.js';
import type { Rule, RuleTree } from './rule-tree.js';

/** The cost of all the rules on one object, as in Kubernetes. It grows with an object that is too large for etcd. */
const MAX_OBJECT_COST = 10_000_000;
/** A rule's `messageExpression` that gives more is passed over, as in Kubernetes. */
const MAX_MESSAGE_BYTES = 5 * 1024;

const NO_FURTHER = 'no further validation rules will be run';
const OUT_OF_BUDGET = `failed due to running out of cost budget, ${NO_FURTHER}`;

/** One value of the object. */
export interface Site {
  readonly tree: RuleTree;
  readonly path: string;
  readonly value: unknown;
  /** Undefined if it has no earlier state, or none that can be told. */
  readonly old: unknown;
  /** Whether an update leaves it as it was, so that a failure is only a warning. */
  readonly isUnchanged: () => boolean;
}

type Variables = Record<string, Value>;

/** Runs the rules of one object, within one budget. */
export class Evaluation {
  readonly errors: FieldError[] = [];
  readonly ratcheted: FieldError[] = [];
  readonly meter: Meter;
  readonly #scale: () => number;
  #isStopped = false;

  constructor(scale: () => number) {
    this.#scale = scale;
    this.meter = new Meter({ scale });
  }

  get isOver(): boolean {
    return this.#isStopped || this.errors.length >= MAX_CAUSES;
  }

  /** `shared` holds the variables for all the rules of the site. */
  run(rule: Rule, site: Site, shared: Variables): void {
    const { source, test } = rule;
    if (typeof test === 'string') return void this.errors.push(invalidAt(site, `rule compile error: ${test}`));
    if (test.readsOldSelf && site.old === undefined && !source.optionalOldSelf) return;
    const result = this.#attempt(test.program, source.optionalOldSelf ? withOptionalOldSelf(site, shared) : shared);
    if (this.#isOutOfBudget()) return void this.errors.push(invalidAt(site, `validation ${OUT_OF_BUDGET}`));
    if (result instanceof Error) return void this.errors.push(invalidAt(site, explain(result, source)));
    if (result === true) return;

    const failure = this.#failure(
      rule,
      rule.field ? { ...site, path: fieldPath(site.path, rule.field) } : site,
      shared,
    );
    // With rules left unchecked the write must fail.
    const list = !this.#isStopped && !test.readsOldSelf && site.isUnchanged() ? this.ratcheted : this.errors;
    if (list.length < MAX_CAUSES) list.push(failure);
  }

  /** Kubernetes gives a `messageExpression` the plain `oldSelf`, even where the rule has an optional one. */
  #failure({ source, message }: Rule, site: Site, variables: Variables): FieldError {
    const result = typeof message === 'object' ? this.#attempt(message.program, variables) : undefined;
    if (this.#isOutOfBudget()) return invalidAt(site, `messageExpression evaluation ${OUT_OF_BUDGET}`);
    if (result instanceof CostLimitError) {
      const why = `${NO_FURTHER} due to call cost exceeds limit for messageExpression: ${quote(source.messageExpression)}`;
      return invalidAt(site, why);
    }
    const text = typeof result === 'string' ? trim(result) : '';
    const isUsable = text !== '' && !text.includes('\n') && Buffer.byteLength(text) <= MAX_MESSAGE_BYTES;
    return withReason(
      source,
      site,
      isUsable ? text : source.message ? titleOf(source) : `failed rule: ${titleOf(source)}`,
    );
  }

  #attempt(program: Program, variables: Variables): Value | Error {
    try {
      return program(variables, this.meter);
    } catch (error) {
      if (error instanceof CelError) return error;
      if (!(error instanceof CostLimitError || error instanceof UnsupportedError)) throw error;
      this.#isStopped = true;
      return error;
    }
  }

  #isOutOfBudget(): boolean {
    const { totalCost } = this.meter;
    const isOut = totalCost > MAX_OBJECT_COST && totalCost > MAX_OBJECT_COST * this.#scale();
    this.#isStopped ||= isOut;
    return isOut;
  }
}

/** A value that does not fit its schema is an error only where a rule reads it. */
function bind(variables: Variables, name: string, read: () => Value): Variables {
  try {
    variables[name] = read();
    return variables;
  } catch (error) {
    if (error instanceof CelError) return Object.defineProperty(variables, name, { get: read });
    throw error;
  }
}

export function variablesAt({ tree, value, old }: Site): Variables {
  const variables = bind({}, 'self', () => tree.view(value));
  const isRead = old !== undefined && tree.rules.some(({ test }) => typeof test === 'object' && test.readsOldSelf);
  return isRead ? bind(variables, 'oldSelf', () => tree.view(old)) : variables;
}

/** Kubernetes loses the schema of a list or an object in an optional `oldSelf`, so a time in it is a string. */
function withOptionalOldSelf({ old }: Site, shared: Variables): Variables {
  const read = (): Value => new Optional(typeof old === 'object' ? untypedView(old) : shared.oldSelf);
  return bind(
    bind({}, 'self', () => shared.self ?? null),
    'oldSelf',
    read,
  );
}

const titleOf = ({ rule, message }: ValidationRule): string => trim(message || rule);

function explain(error: Error, rule: ValidationRule): string {
  const title = titleOf(rule);
  if (error instanceof CostLimitError)
    return `'${error.message}': ${NO_FURTHER} due to call cost exceeds limit for rule: ${title}`;
  if (!error.message.startsWith('no such overload')) return `${shortened(error.message)} evaluating rule: ${title}`;
  return `'${error.message}': call arguments did not match a supported operator, function or macro signature for rule: ${title}`;
}

/** Kubernetes shows the value's type in place of the value. */
const invalidAt = ({ path, tree }: Site, why: string): FieldError =>
  fieldError.invalid(path || NO_FIELD, tree.node.schema.type ?? '', why);

function withReason({ reason }: ValidationRule, site: Site, why: string): FieldError {
  const field = site.path || NO_FIELD;
  if (reason === 'FieldValueForbidden') return fieldError.forbidden(field, why);
  if (reason === 'FieldValueRequired') return fieldError.required(field, why);
  return reason === 'FieldValueDuplicate'
    ? fieldError.duplicate(field, site.tree.node.schema.type ?? '')
    : invalidAt(site, why);
}
