import type { CrdVersion, CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import type { Schema, ValidationRule } from '../../machinery/scheme/schema.js';
import { VERSION_NAME } from '../../machinery/scheme/scheme.js';
import { pluralOf } from '../read/kinds.js';
import { sketchSchema, type Sketching } from './sketch-schema.js';
import type { Findings, Sketch, SketchedKind, SketchedVersion } from './sketch.js';
import { columnMarker, oneLine } from './write-markers.js';

type Context = Omit<Sketching, 'markersAt'>;

export function sketchKind({ spec }: CustomResourceDefinition, context: Context): SketchedKind {
  const { kind, listKind, singular, plural, shortNames, categories } = spec.names;
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind)) context.refuse(kind, 'a kind must be a capital, then letters and digits');
  if (listKind !== `${kind}List`) context.note(kind, `its lists are now of kind ${kind}List, not ${listKind}`);

  const taken = spec.versions.filter(({ served, storage }) => served || storage);
  for (const { name, storage } of spec.versions.filter(({ served }) => !served)) {
    context.note(
      kind,
      `${name} is not served${storage ? ' by the CRD, but is here: it is stored' : ', and is left out'}`,
    );
  }
  const [stored, ...others] = taken
    .toSorted((a, b) => Number(b.storage) - Number(a.storage))
    .map((version): SketchedVersion => {
      const { name, storage, deprecated, deprecationWarning = '' } = version;
      if (!VERSION_NAME.test(name)) context.refuse(kind, `${name} is not a version's name, such as v1 or v2beta1`);
      const markers = [
        storage && taken.length > 1 && '@storageVersion',
        deprecated && `@deprecated ${oneLine(deprecationWarning)}`.trim(),
      ];
      return { name, root: sketchRoot(kind, version, context), markers: markers.filter(isText) };
    });
  if (stored === undefined) throw new Error(`${kind} has no storage version`);

  const markers = [
    spec.scope === 'Cluster' && '@scope Cluster',
    singular !== kind.toLowerCase() && `@singular ${singular}`,
    plural !== pluralOf(singular) && `@plural ${plural}`,
    shortNames && `@shortNames ${shortNames.join(' ')}`,
    categories && `@categories ${categories.join(' ')}`,
  ];
  return { name: kind, markers: markers.filter(isText), versions: [stored, ...others] };
}

const isText = (marker: unknown): marker is string => typeof marker === 'string';

function sketchRoot(kind: string, version: CrdVersion, context: Context): Sketch {
  const root = version.schema.openAPIV3Schema;
  const {
    apiVersion: _apiVersion,
    kind: _kind,
    metadata,
    ...properties
  }: Record<string, Schema> = root.properties ?? {};
  if (root.default !== undefined) context.refuse(kind, 'a kind cannot have a default');
  if (version.subresources?.status && root['x-kubernetes-preserve-unknown-fields'] && !properties.status) {
    properties.status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  }
  if (properties.status && !version.subresources?.status) {
    context.note(`${kind}.status`, 'it is now a subresource, so a write of the object itself leaves it as it is');
  }
  const own: Schema = {
    ...root,
    properties,
    required: root.required?.filter((name) => !['apiVersion', 'kind', 'metadata'].includes(name)),
    'x-kubernetes-embedded-resource': undefined,
    'x-kubernetes-validations': [...nameRules(kind, metadata, context), ...(root['x-kubernetes-validations'] ?? [])],
  };

  const unplaced = fieldMarkersOf(kind, version);
  const sketch = sketchSchema(own, kind, {
    ...context,
    markersAt(path) {
      const markers = unplaced.get(path) ?? [];
      unplaced.delete(path);
      return markers;
    },
  });
  for (const [path, markers] of unplaced) {
    // A CRD must name one, whether or not its objects have it.
    if (markers.join() === '@scale current' && path === `${kind}.status.replicas`) continue;
    context.refuse(path, `it needs ${markers.join(' and ')}, but the schema does not declare it`);
  }
  const columns = (version.additionalPrinterColumns ?? []).map(columnMarker);
  if (columns.at(-1) === '@printerColumn Age .metadata.creationTimestamp date') columns.pop();
  return { ...sketch, markers: [...columns, ...sketch.markers] };
}

/** By the paths of their fields. */
function fieldMarkersOf(kind: string, { selectableFields = [], subresources }: CrdVersion): Map<string, string[]> {
  const markers = new Map<string, string[]>();
  const mark = (path: string | undefined, marker: string) =>
    path && markers.set(kind + path, [...(markers.get(kind + path) ?? []), marker]);
  for (const { jsonPath } of selectableFields) mark(jsonPath, '@selectable');
  mark(subresources?.scale?.specReplicasPath, '@scale replicas');
  mark(subresources?.scale?.statusReplicasPath, '@scale current');
  mark(subresources?.scale?.labelSelectorPath, '@scale selector');
  return markers;
}

/** A kind does not declare its metadata, so the CRD's bounds on a name become rules. */
function nameRules(kind: string, metadata: Schema | undefined, findings: Findings): ValidationRule[] {
  return Object.entries(metadata?.properties ?? {}).flatMap(([name, schema]) => {
    const { type: _type, description: _description, minLength, maxLength, pattern, enum: choices, ...others } = schema;
    for (const keyword of Object.keys(others)) {
      findings.refuse(`${kind}.metadata.${name}`, `its ${keyword} has no marker; make it a rule at the schema's root`);
    }
    const value = `self.metadata.${name}`;
    const demands = [
      minLength !== undefined && [`${value}.size() >= ${minLength}`, `have at least ${minLength} characters`],
      maxLength !== undefined && [`${value}.size() <= ${maxLength}`, `have at most ${maxLength} characters`],
      pattern !== undefined && [`${value}.matches(${JSON.stringify(pattern)})`, `match ${pattern}`],
      choices !== undefined && [`${value} in ${JSON.stringify(choices)}`, `be one of ${JSON.stringify(choices)}`],
    ].filter((demand) => demand !== false);
    const unlessAbsent = name === 'name' ? '' : `!has(${value}) || `;
    return demands.map(([rule, demand]) => ({
      rule: `${unlessAbsent}${rule}`,
      message: `metadata.${name} must ${demand}`,
    }));
  });
}
