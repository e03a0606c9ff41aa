import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { reviewRequest } from '../matching/review-request.js';
import type { PluginContext } from '../standard-plugin.js';
import { Decisions, resourceAccess } from './authorizer.js';
import type * as Cel from './environment.js';
import { causeOf, ExpressionError, type Expression } from './expression.js';
import { toCel } from './values.js';

/** What expressions see of a write. It is made once, for all that are asked about that write. */
export interface Subject {
  readonly values: Readonly<Record<string, unknown>>;
  readonly decisions: Decisions;
  readonly cel: typeof Cel;
}

/** What a policy adds to that. `params` and `namespaceObject` are CEL values already. */
export interface PolicyInputs {
  readonly params?: unknown;
  readonly namespaceObject?: unknown;
  readonly variables?: ReadonlyMap<string, Expression>;
}

export async function subjectOf(
  request: AdmissionRequest,
  version: KindVersion,
  { isAllowed }: Pick<PluginContext, 'isAllowed'>,
): Promise<Subject> {
  const cel = await import('./environment.js');
  const { object, oldObject, ...attributes } = reviewRequest(request, version);
  const { kind, user, subresource, namespace, name, signal } = request;
  const decisions = new Decisions(isAllowed, signal);
  const requested = resourceAccess({ group: kind.group, resource: kind.plural, subresource, namespace, name });
  const values = {
    object: toCel(object),
    oldObject: toCel(oldObject),
    request: toCel(attributes),
    authorizer: new cel.AccessQuestion(decisions, user),
    _requestResource: new cel.AccessQuestion(decisions, user, requested),
  };
  return { values, decisions, cel };
}

/** Evaluates a group of expressions, which share their variables and one budget. */
export class Evaluation {
  readonly #subject: Subject;
  readonly #meter: Cel.Meter;
  readonly #values: Record<string, unknown>;

  constructor(subject: Subject, { params = null, namespaceObject = null, variables }: PolicyInputs = {}) {
    const lazy = {};
    for (const [name, expression] of variables ?? []) {
      Object.defineProperty(lazy, name, { get: this.#variable(name, expression) });
    }
    this.#subject = subject;
    this.#meter = new subject.cel.Meter();
    this.#values = { ...subject.values, params, namespaceObject, variables: lazy, _meter: this.#meter };
  }

  /** The expression's value, or an ExpressionError. */
  async valueOf(expression: Expression): Promise<unknown> {
    const { decisions } = this.#subject;
    for (;;) {
      const value = this.#meter.run(() => this.#attempt(expression));
      // CEL's `||` and `exists` can swallow the error that says so.
      if (this.#meter.isExhausted) return outOfBudget();
      if (!decisions.hasOpenQuestions) return value;
      await decisions.settle();
    }
  }

  async test(expression: Expression): Promise<boolean | ExpressionError> {
    const value = await this.valueOf(expression);
    if (typeof value === 'boolean' || value instanceof ExpressionError) return value;
    return new ExpressionError('invalid_error', `expression '${expression.source}' must evaluate to bool`);
  }

  #attempt(expression: Expression): unknown {
    try {
      return expression.program(this.#subject.cel.compile)(this.#values);
    } catch (error) {
      if (error instanceof ExpressionError) return error;
      return new ExpressionError(
        'invalid_error',
        `expression '${expression.source}' resulted in error: ${causeOf(error)}`,
      );
    }
  }

  /** Evaluated when it is first read, and once. */
  #variable(name: string, expression: Expression): () => unknown {
    let known: (() => unknown) | undefined;
    const failure = (step: string, error: unknown) => (): never => {
      throw new Error(`composited variable "${name}" fails to ${step}: ${causeOf(error)}`);
    };
    const evaluate = (): (() => unknown) => {
      try {
        const value = expression.program(this.#subject.cel.compile)(this.#values);
        return () => value;
      } catch (error) {
        return failure(error instanceof ExpressionError ? 'compile' : 'evaluate', error);
      }
    };
    return () => {
      const result = known ?? evaluate();
      if (!this.#subject.decisions.hasOpenQuestions) known = result;
      return result();
    };
  }
}

const outOfBudget = (): ExpressionError =>
  new ExpressionError(
    'out_of_budget',
    'validation failed due to running out of cost budget, no further validation rules will be run',
  );
