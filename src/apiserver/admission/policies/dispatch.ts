import { messageOf } from '../../../machinery/errors/message-of.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { subjectOf, type Subject } from '../cel/evaluation.js';
import { toCel } from '../cel/values.js';
import type { PluginContext } from '../standard-plugin.js';
import { matchedVersion } from './match.js';
import type { ActivePolicy } from './policy-source.js';
import type { Binding, PolicySpec, Unreadable } from './policy.js';
import { evaluatePolicy } from './validator.js';
import { Verdict } from './verdict.js';

type Context = Pick<PluginContext, 'namespaces' | 'isAllowed' | 'observer'>;

/** Evaluates each policy on a write, once for each binding and param. Throws if it is denied. */
export async function dispatch(
  policies: readonly ActivePolicy[],
  request: AdmissionRequest,
  context: Context,
): Promise<void> {
  const { namespaces, observer } = context;
  const verdict = new Verdict(request, observer);
  const subjects = new Map<KindVersion, Subject>();
  let namespaceObject: unknown;

  async function checkPolicy(policy: ActivePolicy): Promise<void> {
    const spec = readable(policy.spec);
    const version = await matchedVersion(spec.match, request, namespaces);
    if (!version) return;
    for (const binding of policy.bindings) {
      await checkBinding(binding, { policy, spec, version }).catch((error: unknown) => {
        verdict.misconfigured(policy, binding.name, messageOf(error));
      });
    }
  }

  async function checkBinding(
    binding: Binding,
    { policy, spec, version }: { policy: ActivePolicy; spec: PolicySpec; version: KindVersion },
  ): Promise<void> {
    const { match, paramRef, actions } = readable(binding.spec);
    if (!(await matchedVersion(match, request, namespaces))) return;
    const allParams = policy.params && paramRef ? await policy.params.select(paramRef, request.namespace) : [null];
    for (const params of allParams) {
      const subject = subjects.get(version) ?? (await subjectOf(request, version, context));
      subjects.set(version, subject);
      if (request.namespace)
        namespaceObject ??= toCel((await namespaces.get(request.namespace, request.signal)).object);
      const startMs = performance.now();
      const result = await evaluatePolicy(spec, subject, { params, namespaceObject });
      verdict.add({ policy, binding: binding.name, actions, seconds: (performance.now() - startMs) / 1000 }, result);
    }
  }

  for (const policy of policies) {
    request.signal.throwIfAborted();
    await checkPolicy(policy).catch((error: unknown) => {
      verdict.misconfigured(policy, undefined, messageOf(error));
    });
  }
  verdict.deliver();
}

function readable<Spec extends object>(spec: Spec | Unreadable): Spec {
  if ('problem' in spec) throw new Error(spec.problem);
  return spec;
}
