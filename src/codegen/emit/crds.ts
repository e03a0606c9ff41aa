import { stringify } from 'yaml';
import { fieldNamed, type Api, type ApiKind, type KindInVersion } from '../model.js';
import { GENERATED_MARK } from './source-file.js';
import { structuralSchema } from './structural-schema.js';

/** A CRD that names any column must name this one too. */
const AGE_COLUMN = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/**
 * kube-apiserver refuses a CRD whose versions all have the same selectable fields but not the same schema. One more
 * version, which has none and is not served, gets round that.
 */
const SPACER = { name: 'unserved', served: false, storage: false, schema: { openAPIV3Schema: { type: 'object' } } };

const needsSpacer = ({ versions }: ApiKind): boolean =>
  versions.every(({ selectableFields }) => selectableFields.length > 0) &&
  new Set(versions.map(({ type }) => JSON.stringify(structuralSchema(type)))).size > 1;

/** The equivalent CustomResourceDefinitions, as YAML. Whoever installs them adds the conversion webhook's address. */
export function emitCrds({ group, kinds }: Api): string {
  // Kubernetes reads YAML 1.1, in which a bare `yes` or `n` is no string.
  const options = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;
  const documents = kinds.map((kind) => stringify(definitionOf(group, kind), options));
  return `${GENERATED_MARK.replace('//', '#')}\n${documents.join('---\n')}`;
}

function definitionOf(group: string, kind: ApiKind): object {
  const { hub, plural, singular, shortNames, categories } = kind;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      names: { kind: hub.name, plural, singular, shortNames: ifAny(shortNames), categories: ifAny(categories) },
      versions: [...kind.versions.map((version) => versionOf(kind, version)), ...(needsSpacer(kind) ? [SPACER] : [])],
    },
  };
}

function versionOf(kind: ApiKind, { version, type, deprecationWarning, ...facts }: KindInVersion): object {
  const columns = facts.columns.map(({ path, ...column }) => ({ ...column, jsonPath: jsonPath(path) }));
  const status = fieldNamed(kind.hub, 'status') && {};
  const scale = facts.scale && {
    specReplicasPath: jsonPath(facts.scale.replicas),
    // A CRD must name one, and reads a field that is not there as 0.
    statusReplicasPath: jsonPath(facts.scale.current ?? ['status', 'replicas']),
    labelSelectorPath: facts.scale.selector && jsonPath(facts.scale.selector),
  };
  return {
    name: version.name,
    served: true,
    storage: version.name === kind.storageVersion,
    ...(deprecationWarning !== undefined && { deprecated: true, deprecationWarning }),
    subresources: (status ?? scale) && { status, scale },
    additionalPrinterColumns: [...columns, AGE_COLUMN],
    selectableFields: ifAny(facts.selectableFields.map((path) => ({ jsonPath: `.${path}` }))),
    schema: { openAPIV3Schema: structuralSchema(type) },
  };
}

const ifAny = <T>(list: readonly T[]): readonly T[] | undefined => (list.length > 0 ? list : undefined);

const jsonPath = (path: readonly string[]): string => `.${path.join('.')}`;
