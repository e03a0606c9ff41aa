// kube-apiserver never sees a rule in a file, so the server checks its expressions as kube-apiserver would.
import type { Type } from '../../../cel/index.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { listAt, stringAt } from '../../../client/fields.js';
import type { FieldPath } from '../../../machinery/codec/document.js';
import { ownValue, valueAt } from '../../../machinery/json.js';
import { referencesIn, type Reference } from '../cel/references.js';

/** The types of result, by the last part of an expression's place. A variable may have any. */
const RESULTS = {
  matchConditions: ['bool'],
  validations: ['bool'],
  messageExpression: ['string'],
  valueExpression: ['string', 'null'],
  applyConfiguration: ['Object'],
  jsonPatch: ['list(JSONPatch)'],
};

/**
 * Why kube-apiserver would refuse the expression at that place in a manifest. Check a policy's variables first, in their
 * order: each one's type is added to `variables`.
 */
export async function expressionProblem(
  manifest: unknown,
  place: FieldPath,
  source: string,
  variables: Map<string, Type>,
): Promise<string | undefined> {
  const { check, declarations, describeType, parse } = await import('../cel/environment.js');
  try {
    const problem = referencesIn(parse(source))
      .map((reference) => referenceProblem(reference, manifest, place))
      .find((each) => each !== undefined);
    if (problem !== undefined) return problem;
    const { type, compile } = check(source, declarations(variables));
    compile();
    const [, list, position] = place;
    if (list === 'variables') variables.set(stringAt(listAt(manifest, 'spec', list)[Number(position)], 'name'), type);
    const expected = place.map((step) => ownValue(RESULTS, String(step))).findLast((types) => types !== undefined);
    const found = describeType(type);
    return !expected || expected.includes(found)
      ? undefined
      : `must evaluate to ${expected.join(' or ')}, and is of type ${found}`;
  } catch (error) {
    return messageOf(error);
  }
}

function referenceProblem(reference: Reference, manifest: unknown, place: FieldPath): string | undefined {
  const [name, field] = reference;
  switch (name) {
    case 'params':
      return "undeclared reference to 'params': a rule in a file has none";
    case 'authorizer':
      return place.includes('messageExpression') ? "a messageExpression cannot use 'authorizer'" : undefined;
    case 'variables':
      if (place.includes('matchConditions')) return "a match condition cannot use 'variables'";
      return field === undefined ? undefined : variableProblem(field, valueAt(manifest, ['spec']), place);
    default:
      return undefined;
  }
}

function variableProblem(name: string, spec: unknown, [, list, position]: FieldPath): string | undefined {
  const index = listAt(spec, 'variables').findIndex((variable) => stringAt(variable, 'name') === name);
  if (index < 0) return `undefined variable '${name}'`;
  if (list !== 'variables' || index < Number(position)) return undefined;
  return `a variable can use only those before it, and '${name}' is not one of them`;
}
