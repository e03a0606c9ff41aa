import type { RuleValidator } from '../../../cel/index.js';
import type { FieldError } from '../../../machinery/errors/field-errors.js';
import type { HubObject } from '../../../machinery/meta/types.js';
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

/** A typed kind has the rules of the request's version, and those of its hub. */
export async function typedRuleErrors(
  call: Call,
  hubRoot: SchemaNode,
  object: HubObject,
  old?: HubObject,
): Promise<FieldError[]> {
  const { root, version } = call.codec;
  const errors = hasRules(root)
    ? await ruleErrors(call, root, version.fromHub(object), old && version.fromHub(old))
    : [];
  if (version.isHub || !hasRules(hubRoot)) return errors;
  // A type that the version shares with the hub has its rules in both.
  const reported = new Set(errors.map(({ field, message }) => `${field}: ${message}`));
  const ofHub = await ruleErrors(call, hubRoot, object, old);
  return [...errors, ...ofHub.filter(({ field, message }) => !reported.has(`${field}: ${message}`))];
}
