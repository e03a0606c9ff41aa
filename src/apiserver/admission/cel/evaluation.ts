import type { Meter, Value } from '../../../cel/index.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { reviewRequest } from '../matching/review-request.js';
import type { PluginContext } from '../standard-plugin.js';
import { Decisions, OpenQuestion } from './authorizer.js';
import type * as Cel from './environment.js';
import { ExpressionError, type Expression } from './expression.js';

/** The cost of a policy's validations together, or of its audit annotations, or of one mutation. As in Kubernetes. */
const MAX_GROUP_COST = 10_000_000;

/** What expressions see of a write. It is made once, for all that are asked about that write. */
export interface Subject {
  readonly values: Readonly<Record<string, Value>>;
  readonly cel: typeof Cel;
}

/** What a policy adds to that. `params` and `namespaceObject` are plain JSON. */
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
  const review = await reviewRequest(request, version);
  const { kind, user, subresource, namespace, name, signal } = request;
  const target = { group: kind.group, resource: kind.plural, subresource, namespace, name };
  const values = {
    object: cel.untypedView(review.object),
    oldObject: cel.untypedView(review.oldObject),
    request: cel.requestView(review, user),
    ...cel.authorizerVariables({ decisions: new Decisions(isAllowed, signal), user, target }),
  };
  return { values, cel };
}

/** Evaluates a group of expressions, which share their variables and one budget. */
export class Evaluation {
  readonly #cel: typeof Cel;
  readonly #meter: Meter;
  readonly #values: Readonly<Record<string, Value>>;

  constructor({ cel, values }: Subject, { params, namespaceObject, variables }: PolicyInputs = {}) {
    const sources = Array.from(variables ?? [], ([name, expression]) => [name, () => this.#run(expression)] as const);
    this.#cel = cel;
    this.#meter = new cel.Meter();
    this.#values = {
      ...values,
      params: cel.untypedView(params),
      namespaceObject: cel.untypedView(namespaceObject),
      variables: new cel.Variables(new Map(sources)),
    };
  }

  /** The expression's value, or an ExpressionError. `budget` is for all that the group has evaluated. */
  async valueOf(expression: Expression, budget = MAX_GROUP_COST): Promise<Value | ExpressionError> {
    if (this.#meter.totalCost > budget) return outOfBudget();
    for (;;) {
      const result = this.#attempt(expression);
      if (this.#meter.totalCost > budget) return outOfBudget();
      if (!(result instanceof OpenQuestion)) return result;
      await result.settle();
    }
  }

  async test(expression: Expression, budget?: number): Promise<boolean | ExpressionError> {
    const value = await this.valueOf(expression, budget);
    if (typeof value === 'boolean' || value instanceof ExpressionError) return value;
    return new ExpressionError('invalid_error', `expression '${expression.source}' must evaluate to bool`);
  }

  /** The result of a mutation: an Object as a plain object, or a list of JSONPatch as an array of plain operations. */
  async jsonOf(expression: Expression): Promise<{ json: unknown } | ExpressionError> {
    const value = await this.valueOf(expression);
    if (value instanceof ExpressionError) return value;
    try {
      return { json: this.#meter.measure(() => this.#cel.patchJson(value, this.#meter)) };
    } catch (error) {
      return new ExpressionError('invalid_error', messageOf(error), !this.#cel.isKubernetesError(error));
    }
  }

  #attempt(expression: Expression): Value | ExpressionError | OpenQuestion {
    try {
      return this.#run(expression);
    } catch (error) {
      if (error instanceof ExpressionError || error instanceof OpenQuestion) return error;
      const message = `expression '${expression.source}' resulted in error: ${messageOf(error)}`;
      return new ExpressionError('invalid_error', message, !this.#cel.isKubernetesError(error));
    }
  }

  #run(expression: Expression): Value {
    return expression.program(this.#cel.compile)(this.#values, this.#meter);
  }
}

const outOfBudget = (): ExpressionError =>
  new ExpressionError(
    'out_of_budget',
    'validation failed due to running out of cost budget, no further validation rules will be run',
  );
