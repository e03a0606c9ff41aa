import { Malformed } from '../../../../machinery/codec/document.js';
import { detailsOf, StatusError } from '../../../../machinery/errors/status.js';
import type { HubObject } from '../../../../machinery/meta/types.js';
import type { KindVersion } from '../../../../machinery/scheme/kind.js';
import type { MutationRequest } from '../../../registry/admission.js';
import { Reinvocation } from '../../../registry/write/reinvocation.js';
import { Evaluation, subjectOf, type Subject } from '../../cel/evaluation.js';
import { ExpressionError } from '../../cel/expression.js';
import { testConditions } from '../../cel/match-conditions.js';
import { edited } from '../../matching/shown-object.js';
import type { PluginContext, PolicyCheck } from '../../standard-plugin.js';
import { invocationsFor, type Invocation, type Unusable } from '../invocations.js';
import type { PolicySource } from '../policy-source.js';
import { editFor } from './mutation.js';
import type { MutatingSpec, Mutation } from './spec.js';

/** The failed mutating policies that a refusal names. */
const MAX_DENIALS = 100;

/** One pass of the policies over a write, once for each binding and param. Throws if one fails and may not be ignored. */
export async function mutateByPolicies(
  source: PolicySource<MutatingSpec>,
  request: MutationRequest,
  context: PluginContext,
): Promise<HubObject | undefined> {
  const { reinvocation = new Reinvocation() } = request;
  const invocations = reinvocation.enter('policies', request);
  const pass = new Pass(request, context);
  // As in Kubernetes, the selectors see the object as it came, and the match conditions what earlier policies made of it.
  const found = await invocationsFor(source, request, context);
  for (const each of found) if ('problem' in each) pass.deny(each, 'Forbidden');

  for (const invocation of found) {
    request.signal.throwIfAborted();
    if ('problem' in invocation) continue;
    const { policy, spec, binding, param } = invocation;
    const key = JSON.stringify([policy.origin, policy.name, binding, param?.name]);
    if (!(await pass.meetsConditions(invocation)) || !invocations.isDue(key)) continue;
    const before = pass.object;
    for (const mutation of spec.mutations) await pass.mutate(invocation, mutation);
    if (pass.object !== before) invocations.noteChange();
    if (spec.isReinvocable) invocations.noteReinvocable(key);
  }
  pass.throwIfDenied();
  // Kubernetes takes any mutation that succeeds for a change, so even the last policy runs again, and after a no-op.
  if (pass.hasMutated) invocations.noteChange();
  invocations.leave({ object: pass.object, discarded: request.discarded });
  return pass.object === request.object ? undefined : pass.object;
}

/** The object on its way through the policies, and what has gone wrong. A failure does not stop the mutations after it. */
class Pass {
  hasMutated = false;
  readonly #context: PluginContext;
  readonly #subjects = new Map<KindVersion, Subject>();
  readonly #denials: { message: string; reason: string }[] = [];
  #request: MutationRequest;

  constructor(request: MutationRequest, context: PluginContext) {
    this.#request = request;
    this.#context = context;
  }

  get object(): HubObject | undefined {
    return this.#request.object;
  }

  async meetsConditions(invocation: Invocation<MutatingSpec>): Promise<boolean> {
    const { conditions } = invocation.spec;
    if (conditions.length === 0) return true;
    // Kubernetes shows match conditions no namespaceObject.
    const result = await testConditions(
      conditions,
      await this.#evaluation({ ...invocation, namespaceObject: undefined }),
    );
    if (result.kind === 'error') this.#fail(invocation, result);
    return result.kind === 'match';
  }

  async mutate(invocation: Invocation<MutatingSpec>, mutation: Mutation): Promise<void> {
    const startMs = performance.now();
    const errorType = await this.#attempt(invocation, mutation);
    const seconds = (performance.now() - startMs) / 1000;
    this.#context.observer.mutationEvaluated({
      policy: invocation.policy.name,
      binding: invocation.binding,
      errorType,
      seconds,
    });
  }

  deny({ policy, binding, problem }: Unusable, reason: string): void {
    const who = binding ? `policy '${policy.name}' with binding '${binding}'` : `policy "${policy.name}"`;
    if (this.#denials.length < MAX_DENIALS)
      this.#denials.push({ message: `${who} denied request: ${problem}`, reason });
  }

  throwIfDenied(): void {
    const [first] = this.#denials;
    if (!first) return;
    const { kind, name, object } = this.#request;
    const causes = this.#denials.map(({ message }) => ({ message }));
    const details = { ...detailsOf(kind, name || (object?.metadata.generateName ?? '')), causes };
    throw new StatusError({ code: 403, ...first, details });
  }

  async #attempt(invocation: Invocation<MutatingSpec>, mutation: Mutation): Promise<PolicyCheck['errorType']> {
    const value = await (await this.#evaluation(invocation)).jsonOf(mutation.expression);
    if (value instanceof ExpressionError) {
      this.#fail(invocation, value);
      return value.type;
    }
    try {
      const apply = editFor(mutation, value.json, this.#request.maxObjectBytes);
      const object = await edited(this.#request, invocation.version, {
        author: `policy '${invocation.policy.name}'`,
        apply,
      });
      this.hasMutated = true;
      if (object) {
        this.#request = { ...this.#request, object };
        this.#subjects.clear();
      }
      return 'no_error';
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      this.#fail(invocation, error);
      return 'invalid_error';
    }
  }

  /** Each has a budget of its own, and variables that see the object as it is now. */
  async #evaluation({ version, spec, param, namespaceObject }: Invocation<MutatingSpec>): Promise<Evaluation> {
    const subject = this.#subjects.get(version) ?? (await subjectOf(this.#request, version, this.#context));
    this.#subjects.set(version, subject);
    return new Evaluation(subject, { params: param?.value, namespaceObject, variables: spec.variables });
  }

  #fail({ policy, binding }: Invocation, failure: { message: string; isOurs?: boolean }): void {
    if (failure.isOurs || !policy.ignoresFailure) this.deny({ policy, binding, problem: failure.message }, 'Invalid');
  }
}
