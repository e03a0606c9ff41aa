import { placesIn } from '../apiserver/crd/validation/subschemas.js';
import { checkDefault, checkRules } from '../cel/index.js';
import { customNode } from '../machinery/scheme/custom-schema.js';
import type { Schema } from '../machinery/scheme/schema.js';
import { structuralSchema } from './emit/crds.js';
import { isKind, type Api } from './model.js';
import type { Report } from './problems.js';

/** Reports each rule that Kubernetes would refuse in a CRD. A rule's cost depends on where its type is used. */
export function reportBadRules({ hub, versions }: Api, report: Report): void {
  // A rule that a version inherits is reported on the hub alone.
  const reported = new Set<string>();
  for (const set of [hub, ...versions]) {
    for (const kind of set.types.filter(isKind)) {
      const schema = structuralSchema(kind);
      const errors = checkRules(customNode(schema), kind.name);
      // Only a version becomes a CRD, and it may have bounds that the hub lacks.
      const relevant = set === hub ? errors.filter(({ reason }) => reason !== 'FieldValueForbidden') : errors;
      const faults = [
        ...relevant.map(({ field, message }) => `the @rule of ${plainPath(field)}: ${message}`),
        ...(set === hub || errors.length > 0 ? [] : defaultsAgainstRules(schema, kind.name)),
      ];
      for (const fault of faults.filter((each) => !reported.has(each))) report(kind.place, fault);
      if (set === hub) for (const fault of faults) reported.add(fault);
    }
  }
}

const plainPath = (field: string): string =>
  field.replace(/\.properties\[(.*?)\]/g, '.$1').replace(/\.x-kubernetes-validations.*/, '');

const defaultsAgainstRules = (root: Schema, kind: string): string[] =>
  placesIn(root, kind).flatMap(({ schema, path }) => {
    if (schema.default === undefined) return [];
    const errors = checkDefault(customNode(schema, { isResource: false }), schema.default, plainPath(path));
    return errors.map(({ field, message }) => `a @default breaks a rule: ${field}: ${message}`);
  });
