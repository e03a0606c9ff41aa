import { isRecord } from '../../../../machinery/json.js';
import type { KindVersion } from '../../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../../registry/admission.js';
import { subjectOf, type Subject } from '../../cel/evaluation.js';
import type { PluginContext } from '../../standard-plugin.js';
import { invocationsFor } from '../invocations.js';
import type { PolicySource } from '../policy-source.js';
import type { ValidatingSpec } from './spec.js';
import { evaluatePolicy } from './validator.js';
import { Verdict } from './verdict.js';

/** Evaluates each policy on a write, once for each binding and param. Throws if it is denied. */
export async function validateByPolicies(
  source: PolicySource<ValidatingSpec>,
  request: AdmissionRequest,
  context: PluginContext,
): Promise<void> {
  const verdict = new Verdict(request, context.observer);
  const subjects = new Map<KindVersion, Subject>();
  for (const invocation of await invocationsFor(source, request, context)) {
    request.signal.throwIfAborted();
    if ('problem' in invocation) {
      verdict.unusable(invocation);
      continue;
    }
    const { policy, spec, binding, actions, version, param, namespaceObject } = invocation;
    const subject = subjects.get(version) ?? (await subjectOf(request, version, context));
    subjects.set(version, subject);
    const startMs = performance.now();
    const result = await evaluatePolicy(spec, subject, {
      params: param?.value,
      namespaceObject: withoutOwners(namespaceObject),
    });
    verdict.add({ policy, binding, actions, seconds: (performance.now() - startMs) / 1000 }, result);
  }
  verdict.deliver();
}

/** Kubernetes shows a namespace's owners to mutating policies only. */
function withoutOwners(namespace: unknown): unknown {
  if (!isRecord(namespace) || !isRecord(namespace.metadata)) return namespace;
  const { ownerReferences, ...metadata } = namespace.metadata;
  return { ...namespace, metadata };
}
