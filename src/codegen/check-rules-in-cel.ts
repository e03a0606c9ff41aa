import { placesIn } from '../apiserver/crd/validation/subschemas.js';
import { checkDefault, checkRules } from '../cel/index.js';
import { customNode } from '../machinery/scheme/custom-schema.js';
import type { Schema } from '../machinery/scheme/schema.js';
import { structuralSchema } from './emit/crds.js';
import { isKind, lastFieldOn, objectWithin, type Api, type Field, type ObjectType } from './model.js';
import type { Place, Report } from './problems.js';

/** Reports each rule that Kubernetes would refuse in a CRD. A rule's cost depends on where its type is used. */
export function reportBadRules({ hub, versions }: Api, report: Report): void {
  // A rule that a version inherits is reported on the hub alone.
  const reported = new Set<string>();
  for (const set of [hub, ...versions]) {
    for (const kind of set.types.filter(isKind)) {
      const schema = structuralSchema(kind);
      const errors = checkRules(customNode(schema), kind.name);
      // Only a version becomes a CRD, and it may have bounds that the hub lacks. The cost of a faulty rule means nothing.
      const uncosted = errors.filter(({ reason }) => reason !== 'FieldValueForbidden');
      const faults = [
        ...(set === hub || uncosted.length > 0 ? uncosted : errors).map(({ field, message }) => {
          const { place, marker } = originOf(kind, field);
          return { place, text: `the ${marker} of ${plainPath(field)}: ${message}` };
        }),
        ...(set === hub || errors.length > 0 ? [] : defaultsAgainstRules(schema, kind)),
      ];
      for (const { place, text } of faults) if (!reported.has(text)) report(place, text);
      if (set === hub) for (const { text } of faults) reported.add(text);
    }
  }
}

/** Where the rules at a path of the kind's schema were written: on the field, or else on its type. */
function originOf(kind: ObjectType, path: string): { place: Place; marker: string } {
  const field = fieldAt(kind, path);
  if (field === undefined) return { place: kind.place, marker: '@rule' };
  const { immutable, rule } = field.value.rules;
  const type = (immutable ?? rule) ? undefined : objectWithin(field.value);
  return {
    place: type && !type.shared ? type.place : field.place,
    marker: immutable && !rule ? '@immutable' : '@rule',
  };
}

const fieldAt = (kind: ObjectType, path: string): Field | undefined =>
  lastFieldOn(
    kind,
    Array.from(path.matchAll(/\.properties\[(.*?)\]/g), ([, name = '']) => name),
  );

const plainPath = (field: string): string =>
  field.replace(/\.properties\[(.*?)\]/g, '.$1').replace(/\.x-kubernetes-validations.*/, '');

const defaultsAgainstRules = (root: Schema, kind: ObjectType): { place: Place; text: string }[] =>
  placesIn(root, kind.name).flatMap(({ schema, path }) => {
    if (schema.default === undefined) return [];
    const errors = checkDefault(customNode(schema, { isResource: false }), schema.default, plainPath(path));
    const { place } = fieldAt(kind, path) ?? kind;
    return errors.map(({ field, message }) => ({ place, text: `a @default breaks a rule: ${field}: ${message}` }));
  });
