import type { RuleValidator } from '../../../cel/index.js';
import type { FieldError } from '../../../machinery/errors/field-errors.js';
import type { SchemaNode } from '../../../machinery/scheme/schema.js';
import type { Call } from '../verbs.js';

const validators = new WeakMap<SchemaNode, RuleValidator>();

export const hasRules = (root: SchemaNode): boolean => root.uses('x-kubernetes-validations');

/** What a schema's rules in CEL refuse. A failure on a value that an update leaves as it was is only a warning. */
export async function ruleErrors(call: Call, root: SchemaNode, object: object, old?: object): Promise<FieldError[]> {
  let validate = validators.get(root);
  if (validate === undefined) {
    const { compileRules } = await import('../../../cel/index.js');
    validators.set(root, (validate = compileRules(root)));
  }
  const { errors, warnings } = await validate(object, old, call.signal);
  for (const warning of warnings) call.warn(warning);
  return errors;
}
