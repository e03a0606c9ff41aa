import { detailsOf, StatusError } from '../../../machinery/errors/status.js';
import { ownValue } from '../../../machinery/json.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import type { AdmissionObserver, PolicyCheck } from '../standard-plugin.js';
import type { Action, Policy } from './policy.js';
import type { Failure, ValidateResult } from './validator.js';

const FAILURE_ANNOTATION = 'validation.policy.admission.k8s.io/validation_failure';
const CODES = { Unauthorized: 401, Forbidden: 403, RequestEntityTooLarge: 413 };
const OBSERVED = { Deny: 'deny', Warn: 'warn', Audit: 'audit' } as const;

/** One evaluation of a policy, for one binding and one param. */
interface Check {
  readonly policy: Policy;
  readonly binding: string;
  readonly actions: readonly Action[];
  readonly seconds: number;
}

/** Gathers what the policies say of one write. All are evaluated, for their warnings and annotations. The first denial counts. */
export class Verdict {
  readonly #request: AdmissionRequest;
  readonly #observer: AdmissionObserver;
  readonly #annotations = new Map<string, Set<string>>();
  #denial: { message: string; reason: string } | undefined;

  constructor(request: AdmissionRequest, observer: AdmissionObserver) {
    this.#request = request;
    this.#observer = observer;
  }

  /** For a policy or a binding that cannot be used. Unless failures are ignored that denies, whatever the actions. */
  misconfigured(policy: Policy, binding: string | undefined, problem: string): void {
    if (policy.ignoresFailure) return;
    this.#deny(policy, binding, { message: `failed to configure ${binding ? 'binding' : 'policy'}: ${problem}` });
  }

  add(check: Check, { failures, annotations, annotationErrors }: ValidateResult): void {
    for (const failure of failures) this.#fail(check, failure);
    for (const failure of annotationErrors) this.#fail({ ...check, actions: ['Deny'] }, failure);
    for (const { key, value } of annotations) {
      const name = `${check.policy.name}/${key}`;
      this.#annotations.set(name, (this.#annotations.get(name) ?? new Set<string>()).add(value));
    }
  }

  /** Writes the audit annotations, and throws if the write is denied. */
  deliver(): void {
    const request = this.#request;
    for (const [key, values] of this.#annotations) request.annotate(key, [...values].join(', '));
    if (!this.#denial) return;
    const { message, reason } = this.#denial;
    const name = request.name || (request.object?.metadata.generateName ?? '');
    throw new StatusError({
      code: ownValue(CODES, reason) ?? 422,
      reason: reason || 'Invalid',
      message: request.refuse(message).message,
      details: { ...detailsOf(request.kind, name), causes: [{ message }] },
    });
  }

  #fail({ policy, binding, actions, seconds }: Check, failure: Failure): void {
    const { message, errorType, index } = failure;
    const observe = (action: PolicyCheck['action']): void => {
      this.#observer.policyChecked({ policy: policy.name, binding, action, errorType, seconds });
    };
    if (errorType !== 'no_error' && policy.ignoresFailure) {
      observe('allow');
      return;
    }
    for (const action of actions) observe(OBSERVED[action]);
    if (actions.includes('Deny')) this.#deny(policy, binding, failure);
    if (actions.includes('Warn')) this.#request.warn(`Validation failed for ${describe(policy, binding)}: ${message}`);
    // An event has this key once, and Kubernetes keeps the first failure.
    if (actions.includes('Audit') && !this.#annotations.has(FAILURE_ANNOTATION)) {
      const entry = { message, policy: policy.name, binding, expressionIndex: index, validationActions: actions };
      this.#annotations.set(FAILURE_ANNOTATION, new Set([JSON.stringify([entry])]));
    }
  }

  #deny(
    policy: Policy,
    binding: string | undefined,
    { message, reason = '' }: Pick<Failure, 'message' | 'reason'>,
  ): void {
    this.#denial ??= { message: `${describe(policy, binding)} denied request: ${message}`, reason };
  }
}

const describe = ({ name }: Policy, binding: string | undefined): string =>
  `ValidatingAdmissionPolicy '${name}'${binding ? ` with binding '${binding}'` : ''}`;
