import { listAt, stringAt } from '../../../../client/fields.js';
import { Expression } from '../../cel/expression.js';
import type { PolicyType } from '../policy.js';

export interface MutatingSpec {
  readonly mutations: readonly Mutation[];
  readonly isReinvocable: boolean;
}

export interface Mutation {
  readonly patchType: 'ApplyConfiguration' | 'JSONPatch';
  readonly expression: Expression;
}

export const MUTATING: PolicyType<MutatingSpec> = {
  kind: 'MutatingAdmissionPolicy',
  policies: 'mutatingadmissionpolicies',
  bindings: 'mutatingadmissionpolicybindings',
  parseSpec: (spec) => ({
    mutations: listAt(spec, 'mutations').map(parseMutation),
    isReinvocable: stringAt(spec, 'reinvocationPolicy') === 'IfNeeded',
  }),
  expressionsOf: ({ mutations }) => mutations.map(({ expression }) => expression),
};

/** The versions in which a cluster may serve them, the preferred one first. All have the same fields. */
export const MUTATING_VERSIONS = ['v1', 'v1beta1', 'v1alpha1'];

function parseMutation(value: unknown): Mutation {
  const patchType = stringAt(value, 'patchType');
  if (patchType !== 'ApplyConfiguration' && patchType !== 'JSONPatch') {
    throw new Error(`${JSON.stringify(patchType)} is not a known patch type`);
  }
  const field = patchType === 'JSONPatch' ? 'jsonPatch' : 'applyConfiguration';
  return { patchType, expression: new Expression(stringAt(value, field, 'expression')) };
}
