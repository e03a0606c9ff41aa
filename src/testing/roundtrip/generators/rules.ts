import type fc from 'fast-check';
import { compileCreationRules } from '../../../cel/index.js';
import { withDefaults } from '../../../machinery/codec/defaults.js';
import type { SchemaNode } from '../../../machinery/scheme/schema.js';

/** How often a value is drawn again for the sake of its own rules. After that it passes, since a repair may mend it. */
const MAX_TRIES_FOR_RULES = 20;

export const hasRules = (node: SchemaNode): boolean => node.uses('x-kubernetes-validations');

/** Names the first `@rule` that a new object breaks, if any. The rules are compiled for the first object. */
export function ruleCheck(node: SchemaNode): (value: unknown) => string | undefined {
  let check: ReturnType<typeof compileCreationRules> | undefined;
  return (value) => {
    if (!hasRules(node)) return undefined;
    const [error] = (check ??= compileCreationRules(node))(withDefaults(node, value));
    return error && `${error.field}: ${error.message}`;
  };
}

const checks = new WeakMap<SchemaNode, ReturnType<typeof ruleCheck>>();

/** Drawing a part again is far likelier to succeed than drawing a whole object again, in which every rule must hold at once. */
export function preferringRules<T>(values: fc.Arbitrary<T>, node: SchemaNode): fc.Arbitrary<T> {
  if (node.schema['x-kubernetes-validations'] === undefined) return values;
  const brokenRule = checks.get(node) ?? ruleCheck(node);
  checks.set(node, brokenRule);
  let tries = 0;
  return values.filter((value) => {
    if (++tries < MAX_TRIES_FOR_RULES && brokenRule(value) !== undefined) return false;
    tries = 0;
    return true;
  });
}
