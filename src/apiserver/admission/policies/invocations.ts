import { messageOf } from '../../../machinery/errors/message-of.js';
import { StatusError } from '../../../machinery/errors/status.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import type { PluginContext } from '../standard-plugin.js';
import { matchedVersion } from './match.js';
import { Misconfigured } from './params/param-source.js';
import type { Param } from './params/selection.js';
import type { PolicySource } from './policy-source.js';
import { isUnreadable, type Action, type Binding, type CommonSpec, type Policy, type Unreadable } from './policy.js';

/** One evaluation of a policy that a write calls for, by one binding and with one param. */
export interface Invocation<Spec = unknown> {
  readonly policy: Policy<Spec>;
  readonly spec: CommonSpec & Spec;
  readonly binding: string;
  readonly actions: readonly Action[];
  readonly version: KindVersion;
  readonly param: Param | undefined;
  /** Undefined for a cluster-scoped object. */
  readonly namespaceObject: unknown;
}

/** A policy or a binding that cannot be used, and so denies the write. */
export interface Unusable {
  readonly policy: Policy;
  readonly binding: string | undefined;
  readonly problem: string;
}

/** What the policies call for on a write, in order. Throws 503 or 429 if the cluster does not give what they need. */
export async function invocationsFor<Spec>(
  source: PolicySource<Spec>,
  request: AdmissionRequest,
  { namespaces }: Pick<PluginContext, 'namespaces'>,
): Promise<(Invocation<Spec> | Unusable)[]> {
  const { namespace, signal } = request;
  const found: (Invocation<Spec> | Unusable)[] = [];
  let namespaceObject: unknown;

  const failed = (policy: Policy, binding?: Binding) => (error: unknown) => {
    signal.throwIfAborted();
    if (error instanceof StatusError && [429, 503].includes(error.code)) throw error;
    const isNamespaceMissing = error instanceof StatusError && error.code === 404;
    // Any other failure is this server's own, and kube-apiserver would have enforced the policy.
    if (policy.ignoresFailure && (error instanceof Misconfigured || isNamespaceMissing)) return;
    const problem = `failed to configure ${binding ? 'binding' : 'policy'}: ${messageOf(error)}`;
    found.push({ policy, binding: binding?.name, problem });
  };

  async function addPolicy(policy: Policy<Spec>, bindings: readonly Binding[]): Promise<void> {
    const version = await matchedVersion(policy.match, request, namespaces);
    if (!version) return;
    const spec = readable(policy.spec);
    if (spec.paramKind) await source.params.resourceOf(spec.paramKind, signal);
    for (const binding of bindings) await addBinding(binding, { policy, spec, version }).catch(failed(policy, binding));
  }

  async function addBinding(
    binding: Binding,
    shared: Pick<Invocation<Spec>, 'policy' | 'spec' | 'version'>,
  ): Promise<void> {
    if (!(await matchedVersion(binding.match, request, namespaces))) return;
    const { paramRef, actions } = readable(binding.spec);
    const { paramKind } = shared.spec;
    for (const param of paramKind && paramRef
      ? await source.params.select(paramKind, paramRef, request)
      : [undefined]) {
      if (namespace) namespaceObject ??= (await namespaces.get(namespace, signal)).object;
      found.push({ ...shared, binding: binding.name, actions, param, namespaceObject });
    }
  }

  for (const policy of source.list()) await addPolicy(policy, policy.bindings).catch(failed(policy));
  return found;
}

function readable<Spec extends object>(spec: Spec | Unreadable): Spec {
  if (isUnreadable(spec)) throw new Error(spec.problem);
  return spec;
}
