// A CRD has Kubernetes' own types written out in full. This finds them again.
import { fileURLToPath } from 'node:url';
import { coreDefinitions } from '../../core/generated/definitions.js';
import { CORE_PREFIX, type Schema } from '../../machinery/scheme/schema.js';
import { inlined } from '../emit/crds.js';
import { objectSchema } from '../emit/json-schema.js';
import { throwIfReported } from '../problems.js';
import { Sources } from '../read/sources.js';
import { TypeReader } from '../read/type-reader.js';
import { sketchSchema } from './sketch-schema.js';
import { partsOf, type Form, type Sketch } from './sketch.js';

/** A smaller object, such as a name and a value, may well look like one of Kubernetes' by chance. */
const FIELDS_BEYOND_CHANCE = 4;

interface Candidate {
  readonly form: Form;
  readonly schema: Schema;
}

/** Gives a function that tells which type an object is, if exactly one has the same fields with the same constraints. */
export function knownTypes(): (object: Sketch) => Form | undefined {
  const candidates = new Map<string, Candidate>();
  for (const [reference, schema] of Object.entries(coreDefinitions)) {
    const name = reference.slice(CORE_PREFIX.length);
    candidates.set(name, { form: { kind: 'imported', name, from: 'core' }, schema });
  }
  candidates.set('Condition', {
    form: { kind: 'imported', name: 'Condition', from: 'library' },
    schema: conditionSchema(),
  });

  const byFields = new Map<string, Candidate[]>();
  for (const candidate of candidates.values()) {
    const fields = Object.keys(candidate.schema.properties ?? {})
      .sort()
      .join();
    byFields.set(fields, [...(byFields.get(fields) ?? []), candidate]);
  }

  const outlines = new Map<Candidate, string>();
  function outlineOfKnown(candidate: Candidate): string | undefined {
    if (!outlines.has(candidate)) {
      // It may hold itself.
      outlines.set(candidate, '');
      const sketch = sketchSchema(inlined(candidate.schema, new Map()), '', {
        note: ignore,
        refuse: ignore,
        markersAt: () => [],
        // What it holds is recognised first, as in the CRD.
        knownType: (part, path) => (path === '' ? undefined : knownType(part)),
      });
      outlines.set(candidate, outlineOf(sketch));
    }
    return outlines.get(candidate);
  }

  function knownType(object: Sketch): Form | undefined {
    const fields = partsOf(object).map(([step]) => step.slice(1));
    const rivals = sizeOf(object) < FIELDS_BEYOND_CHANCE ? [] : (byFields.get(fields.sort().join()) ?? []);
    const [only, other] = rivals.filter((candidate) => outlineOfKnown(candidate) === outlineOf(object));
    return other ? undefined : only?.form;
  }
  return knownType;
}

const ignore = (): void => undefined;

/** The generator reads this type from its declaration, which has more bounds than the cluster's OpenAPI. */
function conditionSchema(): Schema {
  const extension = import.meta.filename.endsWith('.ts') ? 'ts' : 'd.ts';
  const file = fileURLToPath(new URL(`../../machinery/meta/condition.${extension}`, import.meta.url));
  return throwIfReported((report) => {
    const reader = new TypeReader(new Sources([file], report), file, report);
    reader.readAllButKindBases();
    const [condition] = reader.types;
    return condition ? objectSchema(condition, '') : {};
  });
}

function sizeOf(sketch: Sketch): number {
  const { form } = sketch;
  if (form.kind === 'imported') return form.from === 'core' ? FIELDS_BEYOND_CHANCE : 0;
  return partsOf(sketch).reduce(
    (size, [, part]) => size + sizeOf(part),
    form.kind === 'object' ? form.fields.length : 0,
  );
}

/** Without descriptions, and whatever the order of the fields. */
function outlineOf({ form, markers }: Sketch): string {
  if ('element' in form) return `${form.kind}<${outlineOf(form.element)}>${markers.join()}`;
  if (form.kind !== 'object') return JSON.stringify([form, markers]);
  const fields = form.fields.map(
    (field) => `${field.name}${field.optional ? '?' : ''}${field.markers.join()}:${outlineOf(field.value)}`,
  );
  return `{${fields.sort().join()}}${markers.join()}`;
}
