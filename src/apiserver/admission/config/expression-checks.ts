// Stands in for kube-apiserver's type checker, which never sees a rule in a file.
import { listAt, stringAt } from '../../../client/fields.js';
import type { FieldPath } from '../../../machinery/codec/document.js';
import { ownValue, valueAt } from '../../../machinery/json.js';
import { findGap } from '../cel/expression.js';
import { referencesIn, type Reference } from '../cel/references.js';

/** The fields that Kubernetes declares. It takes any below `ANY`, and none below `NONE`. */
type Fields = typeof ANY | { readonly [name: string]: Fields };
const ANY = 'any';
const NONE = {};

const plain = (names: string): Record<string, Fields> =>
  Object.fromEntries(names.split(' ').map((name) => [name, NONE]));

const [KIND, RESOURCE] = [plain('group version kind'), plain('group version resource')];
const REQUEST: Fields = {
  ...plain('subResource requestSubResource name namespace operation dryRun'),
  kind: KIND,
  requestKind: KIND,
  resource: RESOURCE,
  requestResource: RESOURCE,
  userInfo: { ...plain('username uid groups'), extra: ANY },
  options: ANY,
};
const NAMESPACE: Fields = {
  metadata: {
    ...plain('name generateName namespace UID resourceVersion generation finalizers'),
    ...plain('creationTimestamp deletionTimestamp deletionGracePeriodSeconds'),
    labels: ANY,
    annotations: ANY,
  },
  spec: plain('finalizers'),
  status: plain('conditions phase'),
};

/** The types of result, by the last part of an expression's place. A variable may have any. */
const RESULTS = {
  matchConditions: ['bool'],
  validations: ['bool'],
  messageExpression: ['string'],
  valueExpression: ['string', 'null_type'],
  applyConfiguration: ['Object'],
  jsonPatch: ['list'],
};

/** Why kube-apiserver would refuse the expression at that place in a manifest, as far as names and constants tell. */
export async function expressionProblem(
  manifest: unknown,
  place: FieldPath,
  source: string,
): Promise<string | undefined> {
  const gap = await findGap(source);
  if (gap !== undefined) return gap;
  const { parse } = await import('../cel/environment.js');
  const problems = referencesIn(parse(source)).map((reference) => referenceProblem(reference, manifest, place));
  return problems.find((problem) => problem !== undefined) ?? resultProblem(source, place);
}

function referenceProblem(reference: Reference, manifest: unknown, place: FieldPath): string | undefined {
  const [name, field] = reference;
  switch (name) {
    case 'params':
      return "undeclared reference to 'params': a rule in a file has none";
    case 'authorizer':
      return place.includes('messageExpression') ? "a messageExpression cannot use 'authorizer'" : undefined;
    case 'request':
      return undefinedField(reference, REQUEST);
    case 'namespaceObject':
      return undefinedField(reference, NAMESPACE);
    case 'variables':
      if (place.includes('matchConditions')) return "a match condition cannot use 'variables'";
      return field === undefined ? undefined : variableProblem(field, valueAt(manifest, ['spec']), place);
    default:
      return undefined;
  }
}

function undefinedField(reference: Reference, declared: Fields, at = 1): string | undefined {
  const name = reference[at];
  if (name === undefined || declared === ANY) return undefined;
  const inner = ownValue(declared, name);
  if (inner !== undefined) return undefinedField(reference, inner, at + 1);
  return `undefined field '${name}' of ${reference.slice(0, at).join('.')}`;
}

function variableProblem(name: string, spec: unknown, [, list, position]: FieldPath): string | undefined {
  const index = listAt(spec, 'variables').findIndex((variable) => stringAt(variable, 'name') === name);
  if (index < 0) return `undefined variable '${name}'`;
  if (list !== 'variables' || index < Number(position)) return undefined;
  return `a variable can use only those before it, and '${name}' is not one of them`;
}

/** Only an expression that has a value without any input shows its type here. */
async function resultProblem(source: string, place: FieldPath): Promise<string | undefined> {
  const expected = place.map((step) => ownValue(RESULTS, String(step))).findLast((types) => types !== undefined);
  if (!expected) return undefined;
  const { compile, Meter, typeOf } = await import('../cel/environment.js');
  try {
    const { name } = typeOf(compile(source)({}, new Meter()));
    return expected.includes(name) ? undefined : `must evaluate to ${expected.join(' or ')}, and is of type ${name}`;
  } catch {
    return undefined;
  }
}
