import { Ajv, type ErrorObject, type SchemaObject } from 'ajv';
import { parseYamlFile } from '../../machinery/codec/parse-yaml.js';
import { isList, isRecord, valueAt } from '../../machinery/json.js';
import { checkDnsSubdomain } from '../../machinery/validation/names.js';
import { LEVELS, STAGES, type Policy, type Rule } from './policy.js';

const listOf = (items: SchemaObject): SchemaObject => ({ type: 'array', items });
const objectOf = (properties: Record<string, SchemaObject>, required: string[] = []): SchemaObject => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

const STRINGS = listOf({ type: 'string' });
const OMISSIONS = { omitStages: listOf({ enum: STAGES }), omitManagedFields: { type: 'boolean' } };
const RULE = objectOf(
  {
    level: { enum: LEVELS },
    users: STRINGS,
    userGroups: STRINGS,
    verbs: STRINGS,
    resources: listOf(objectOf({ group: { type: 'string' }, resources: STRINGS, resourceNames: STRINGS })),
    namespaces: STRINGS,
    nonResourceURLs: STRINGS,
    ...OMISSIONS,
  },
  ['level'],
);
const POLICY = objectOf(
  {
    apiVersion: { enum: ['audit.k8s.io/v1'] },
    kind: { enum: ['Policy'] },
    metadata: { type: 'object' },
    rules: { ...listOf(RULE), minItems: 1 },
    ...OMISSIONS,
  },
  ['apiVersion', 'rules'],
);

/** Reads YAML or JSON. As in Kubernetes, an unknown or repeated field is no error, so `warn` is told of each. */
export function parsePolicy(text: string, warn: (problem: string) => void): Policy {
  const { value, duplicates } = parseYamlFile(text);
  const policy: unknown = JSON.parse(JSON.stringify(value), withoutNull);
  const ajv = (removeAdditional: boolean) =>
    new Ajv({ allErrors: true, meta: false, validateSchema: false, removeAdditional }).compile<Policy>(POLICY);
  const [isStrict, hasShape] = [ajv(false), ajv(true)];
  const unknownFields = isStrict(policy) ? [] : (isStrict.errors ?? []).map(describe);
  if (!hasShape(policy)) throw new Error(hasShape.errors?.map(describe).join('; '));
  const problems = policy.rules.flatMap((rule, index) => problemsOf(rule).map((text) => `rules[${index}].${text}`));
  if (problems.length > 0) throw new Error(problems.join('; '));
  for (const problem of [...duplicates, ...unknownFields]) warn(problem);
  return policy;
}

/** To Kubernetes, a null is a field left out or, in a list, an empty item. */
function withoutNull(_key: string, field: unknown): unknown {
  if (!isRecord(field)) return field;
  const isEntries = (key: string) => key === 'rules' || (key === 'resources' && 'level' in field);
  const filled = (key: string, value: unknown) =>
    isList(value) ? value.map((item) => item ?? (isEntries(key) ? {} : '')) : value;
  const given = Object.entries(field).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, filled(key, value)]));
}

function describe({ instancePath, keyword, params, message = '' }: ErrorObject): string {
  const path = instancePath.replace(/\/(\d+)/g, '[$1]').replaceAll('/', '.');
  const where = path.slice(1) || 'the policy';
  const parameter = (name: string) => JSON.stringify(valueAt(params, [name]));
  if (keyword === 'additionalProperties') return `${where} has the unknown field ${parameter('additionalProperty')}`;
  if (keyword === 'enum') return `${where} must be one of ${parameter('allowedValues')}`;
  if (keyword === 'minItems') return `${where} must not be empty`;
  return `${where} ${message}`;
}

function problemsOf({ resources = [], namespaces = [], nonResourceURLs = [] }: Rule): string[] {
  const problems: string[] = [];
  if (nonResourceURLs.length > 0 && resources.length + namespaces.length > 0) {
    problems.push('nonResourceURLs cannot share a rule with resources or namespaces');
  }
  for (const [index, url] of nonResourceURLs.entries()) {
    if (!/^(\*|\/[^*]*\*?)$/.test(url)) {
      problems.push(`nonResourceURLs[${index}] must start with "/", and may have "*" only at its end`);
    }
  }
  for (const [index, entry] of resources.entries()) {
    if (entry.group && entry.group !== '*' && checkDnsSubdomain(entry.group).length > 0) {
      problems.push(`resources[${index}].group must be the name of an API group, with no version, or "*"`);
    }
    if (entry.resourceNames?.length && !entry.resources?.length) {
      problems.push(`resources[${index}].resourceNames needs resources beside it`);
    }
  }
  return problems;
}
