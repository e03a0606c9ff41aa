import { detailsOf, StatusError } from '../../../../machinery/errors/status.js';
import { ownValue } from '../../../../machinery/json.js';
import type { AdmissionRequest } from '../../../registry/admission.js';
import type { AdmissionObserver, PolicyCheck } from '../../standard-plugin.js';
import type { Unusable } from '../invocations.js';
import type { Action, Policy } from '../policy.js';
import type { Failure, ValidateResult } from './validator.js';

const FAILURE_ANNOTATION = 'validation.policy.admission.k8s.io/validation_failure';
/** The failed validations that an audit event lists, as in Kubernetes. */
const MAX_AUDITED_FAILURES = 50;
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
  readonly #audited: object[] = [];
  #denial: { message: string; reason: string } | undefined;

  constructor(request: AdmissionRequest, observer: AdmissionObserver) {
    this.#request = request;
    this.#observer = observer;
  }

  /** That denies, whatever the binding's actions. */
  unusable({ policy, binding, problem }: Unusable): void {
    this.#deny(policy, binding, { message: problem });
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
    if (this.#audited.length > 0) request.annotate(FAILURE_ANNOTATION, JSON.stringify(this.#audited));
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

  #fail({ policy, binding, actions: asked, seconds }: Check, failure: Failure): void {
    const { message, errorType, index } = failure;
    const isOurs = errorType !== 'no_error' && failure.isOurs === true;
    // What this server cannot evaluate must not be a way round the policy, its warnings or its audit trail.
    const actions: readonly Action[] = isOurs && !asked.includes('Deny') ? ['Deny', ...asked] : asked;
    const observe = (action: PolicyCheck['action']): void => {
      this.#observer.policyChecked({ policy: policy.name, binding, action, errorType, seconds });
    };
    if (errorType !== 'no_error' && policy.ignoresFailure && !isOurs) {
      observe('allow');
      return;
    }
    for (const action of actions) observe(OBSERVED[action]);
    if (actions.includes('Deny')) this.#deny(policy, binding, failure);
    if (actions.includes('Warn')) this.#request.warn(`Validation failed for ${describe(policy, binding)}: ${message}`);
    if (actions.includes('Audit') && this.#audited.length < MAX_AUDITED_FAILURES) {
      this.#audited.push({ message, policy: policy.name, binding, expressionIndex: index, validationActions: asked });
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
