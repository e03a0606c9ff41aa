import { Ajv, type ErrorObject, type SchemaObject } from 'ajv';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { valueAt } from '../../machinery/json.js';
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
  ['apiVersion', 'kind', 'rules'],
);

/** Reads YAML or JSON. An unknown field is an error, since a misspelt one would widen its rule in silence. */
export function parsePolicy(text: string): Policy {
  const value = load(text, { schema: CORE_SCHEMA.withTags(mergeTag) });
  // To Kubernetes, a null is a field left out.
  const policy: unknown = JSON.parse(JSON.stringify(value), (_key, field: unknown) => field ?? undefined);
  const hasShape = new Ajv({ allErrors: true, meta: false, validateSchema: false }).compile<Policy>(POLICY);
  if (!hasShape(policy)) throw new Error(hasShape.errors?.map(describe).join('; '));
  const problems = policy.rules.flatMap((rule, index) => problemsOf(rule).map((text) => `rules[${index}].${text}`));
  if (problems.length > 0) throw new Error(problems.join('; '));
  return policy;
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
    if (entry.group && checkDnsSubdomain(entry.group).length > 0) {
      problems.push(`resources[${index}].group must be the name of an API group, with no version or wildcard`);
    }
    if (entry.resourceNames?.length && !entry.resources?.length) {
      problems.push(`resources[${index}].resourceNames needs resources beside it`);
    }
  }
  return problems;
}
