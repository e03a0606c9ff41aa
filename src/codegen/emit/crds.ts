import { libraryDefinitions } from '../../core/schemas.js';
import type { PrinterColumn } from '../../machinery/scheme/crd.js';
import { REF_PREFIX, valuesOf, type Schema } from '../../machinery/scheme/schema.js';
import { unionOf } from '../../machinery/scheme/union.js';
import { fieldNamed, reachableFrom, type Api, type ApiKind, type KindInVersion, type ObjectType } from '../model.js';
import { choicesWith } from '../read/unions.js';
import { objectSchema, withoutUndefined } from './json-schema.js';
import { GENERATED_MARK } from './source-file.js';
import { writeManifests } from '../../machinery/codec/write-yaml.js';

/** A CRD that names any column must name this one too. */
const AGE_COLUMN: PrinterColumn = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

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
  const documents = writeManifests(kinds.map((kind) => definitionOf(group, kind)));
  return `${GENERATED_MARK.replace('//', '#')}\n${documents}`;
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
    additionalPrinterColumns: allColumns(facts),
    selectableFields: ifAny(facts.selectableFields.map((path) => ({ jsonPath: `.${path}` }))),
    schema: { openAPIV3Schema: structuralSchema(type) },
  };
}

/** Those of the fields, those of the kind, and the age unless one of them shows it. */
export function allColumns({
  columns,
  printerColumns,
}: Pick<KindInVersion, 'columns' | 'printerColumns'>): PrinterColumn[] {
  const ofFields = columns.map(({ path, ...column }) => ({
    ...column,
    jsonPath: jsonPath(path.map((step) => step.replace(/[^\w-]/g, '\\$&'))),
  }));
  const hasAge = printerColumns.some((column) => column.jsonPath === AGE_COLUMN.jsonPath);
  return [...ofFields, ...printerColumns, ...(hasAge ? [] : [AGE_COLUMN])];
}

const ifAny = <T>(list: readonly T[]): readonly T[] | undefined => (list.length > 0 ? list : undefined);

const jsonPath = (path: readonly string[]): string => `.${path.join('.')}`;

/** A kind's schema as a CRD must have it, with no rules for its own metadata. */
export function structuralSchema(kind: ObjectType): Schema {
  const named = new Map(reachableFrom(kind).map((type) => [REF_PREFIX + type.name, objectSchema(type, '')]));
  const root = inlined({ $ref: REF_PREFIX + kind.name }, named);
  // kube-apiserver knows the object's own metadata. From any other, such as a template's, it prunes what is not declared.
  return { ...root, properties: { ...root.properties, metadata: { type: 'object' } } };
}

/** With no references and no patch strategies. `named` has the types that are not the library's, by reference. */
export function inlined(schema: Schema, named: ReadonlyMap<string, Schema>, enclosing: readonly string[] = []): Schema {
  const {
    $ref,
    uniqueItems: _unique,
    'x-kubernetes-patch-strategy': _strategy,
    'x-kubernetes-patch-merge-key': _key,
    ...rest
  } = schema;
  if ($ref !== undefined) {
    const target = named.get($ref) ?? libraryDefinitions[$ref.slice(REF_PREFIX.length)];
    // A type that holds itself cannot be written out, so its inner levels go unchecked.
    if (enclosing.includes($ref)) return { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    return inlined({ ...target, ...withoutUndefined(rest) }, named, [...enclosing, $ref]);
  }
  const { items, properties } = rest;
  const [values, union] = [valuesOf(rest), unionOf(rest)];
  // A CRD would give one member's default to the others too, and then refuse them for it.
  const inlinedField = (name: string, field: Schema) =>
    inlined(choicesWith(name, union) ? { ...field, default: undefined } : field, named, enclosing);
  return {
    ...rest,
    items: items && inlined(items, named, enclosing),
    additionalProperties: values && inlined(values, named, enclosing),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, inlinedField(name, field)])),
  };
}
