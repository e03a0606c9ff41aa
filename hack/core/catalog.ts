// Which of the cluster's types are exported, and under what names.
import { pascalCase } from '../../src/codegen/names.js';
import { apiVersionOf, type Cluster, type Published, type Resource } from './read-cluster.js';

export interface CoreType {
  /** Its name in TypeScript. */
  readonly name: string;
  readonly description: string;
  readonly published: Published;
  /** Set on a kind, unless it is the form that another object holds. */
  readonly typeMeta?: Pick<Resource, 'apiVersion' | 'kind'>;
  readonly resource?: Resource;
}

/** By OpenAPI name. A kind that another object holds has a second entry, under `embedded(name)`. */
export type Catalog = ReadonlyMap<string, CoreType>;

export const embedded = (name: string): string => name.replace(/\w+$/, 'Embedded$&');

export const shortNameOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** The OpenAPI name that a field refers to. A reference with keywords beside it is wrapped in an `allOf`. */
export const targetOf = (field: Published): string | undefined => (field.allOf?.[0] ?? field).$ref?.split('/').at(-1);

export const isKind = (schema: Published): boolean => schema['x-kubernetes-group-version-kind'] !== undefined;

/** Where two groups have a type of the same name, a kind keeps it, and otherwise the group that comes first here. */
const FIRST_GROUPS = ['core', 'meta', 'rbac', 'admissionregistration'];

interface Found extends Omit<CoreType, 'name' | 'description'> {
  /** Where `kubectl explain` describes it. */
  readonly explained?: string;
}

export function catalogOf(cluster: Cluster): Catalog {
  const found = [...reachableTypes(cluster)];
  const rank = ([name, { resource }]: [string, Found]): number =>
    (resource ? 0 : 100) + [...FIRST_GROUPS, groupOf(name)].indexOf(groupOf(name));
  const taken = new Set<string>();
  const catalog = new Map<string, CoreType>();
  for (const [openApiName, { explained, ...type }] of found.sort((a, b) => rank(a) - rank(b))) {
    const own = shortNameOf(openApiName);
    const name = taken.has(own) ? pascalCase(groupOf(openApiName)) + own : own;
    if (taken.has(name)) throw new Error(`two types would be named ${name}`);
    taken.add(name);
    const description = `Kubernetes' ${own}.${explained ? ` See \`kubectl explain ${explained}\`.` : ''}`;
    catalog.set(openApiName, { ...type, name, description });
  }
  return catalog;
}

const groupOf = (openApiName: string): string => openApiName.split('.').at(-3) ?? '';

/** Breadth first, so that each type is explained by its shortest path. */
function reachableTypes({ schemas, resources, subresourceKinds }: Cluster): Map<string, Found> {
  const found = new Map<string, Found>();
  for (const { apiVersion, kind } of [...resources, ...subresourceKinds]) {
    const isSame = (other: Pick<Resource, 'apiVersion' | 'kind'>) =>
      other.apiVersion === apiVersion && other.kind === kind;
    const [name, published] =
      [...schemas].find(([, schema]) =>
        schema['x-kubernetes-group-version-kind']?.some((each) => isSame({ ...each, apiVersion: apiVersionOf(each) })),
      ) ?? [];
    if (name === undefined || published === undefined) continue;
    const resource = resources.find(isSame);
    // kubectl takes a plural that two groups have for the first one's.
    const isFirst = resource === resources.find(({ plural }) => plural === resource?.plural);
    found.set(name, {
      published,
      typeMeta: { apiVersion, kind },
      resource,
      explained: isFirst ? resource?.plural : '',
    });
  }

  for (const { published: holder, explained } of found.values()) {
    for (const [field, schema] of Object.entries(holder.properties ?? {})) {
      const target = innermostTarget(schema) ?? '';
      const published = schemas.get(target);
      // ObjectMeta is the library's own, and a type with no fields is written in place.
      if (published?.properties === undefined || shortNameOf(target) === 'ObjectMeta') continue;
      const name = isKind(published) ? embedded(target) : target;
      if (!found.has(name)) found.set(name, { published, explained: explained && `${explained}.${field}` });
    }
  }
  return found;
}

function innermostTarget(schema: Published): string | undefined {
  const element = schema.items ?? schema.additionalProperties;
  return element ? innermostTarget(element) : targetOf(schema);
}
