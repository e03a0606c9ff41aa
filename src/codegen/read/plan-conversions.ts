import type { JsonValue } from '../../machinery/meta/scalars.js';
import {
  type Conversion,
  type ConversionPair,
  type Field,
  fieldNamed,
  type FieldSource,
  type ObjectType,
  objectWithin,
  type Value,
} from '../model.js';
import { conversionName, type Direction } from '../names.js';
import type { Report } from '../problems.js';
import type { HandWritten } from './hand-written.js';
import { unionMismatch } from './unions.js';

type Pair = Pick<ConversionPair, 'versioned' | 'hub'>;

interface Context {
  readonly version: string;
  readonly handWritten: ReadonlyMap<string, HandWritten>;
  readonly report: Report;
}

/** Plans both conversions of each kind, and of every type that generated code meets inside one. */
export function planConversions(kinds: readonly Pair[], context: Context): ConversionPair[] {
  const pairs = new Map(kinds.map(({ versioned, hub }) => [versioned, hub]));
  const planned: ConversionPair[] = [];
  for (const [versioned, hub] of pairs) {
    const toHub = plan({ versioned, hub }, 'ToHub', context);
    const fromHub = plan({ versioned, hub }, 'FromHub', context);
    planned.push({ versioned, hub, toHub, fromHub });

    for (const { target } of [...toHub.fields, ...fromHub.fields].filter(({ kind }) => kind === 'generated')) {
      const [inVersion, inHub] = [versioned, hub].map((type) => {
        const field = fieldNamed(type, target.name);
        return field && objectWithin(field.value);
      });
      if (inVersion && inHub) pairs.set(inVersion, inHub);
    }
  }

  const called = new Set(planned.flatMap(({ toHub, fromHub }) => [toHub.name, fromHub.name]));
  for (const [name, { place }] of context.handWritten) {
    if (called.has(name)) continue;
    context.report(
      place,
      `${name} matches nothing: expected <type>ToHub or <type>FromHub, for a type that generated code converts`,
    );
  }
  return planned;
}

function plan({ versioned, hub }: Pair, direction: Direction, { version, handWritten, report }: Context): Conversion {
  const name = conversionName(versioned.name, direction);
  const [from, to] = direction === 'ToHub' ? [versioned, hub] : [hub, versioned];
  const sideOf = (type: ObjectType) => (type === hub ? 'hub' : version);
  const label = (type: ObjectType, field: string) => `${sideOf(type)}.${type.name}.${field}`;
  const isUnion = (from.union ?? to.union) !== undefined;
  const where = `${isUnion ? `the conversion of what holds the union ${to.name},` : name} in ${version}/conversions.ts`;

  const byHand = handWritten.get(name);
  const misfit = byHand && isUnion ? `${name} could supply only single fields` : typeMismatch(from, to, direction);
  if (misfit !== undefined) {
    const whole = `Return the whole ${to.name} from the conversion of what holds it, in ${version}/conversions.ts`;
    report(
      byHand?.place ?? versioned.place,
      `${sideOf(from)}.${from.name} does not convert to ${sideOf(to)}'s: ${misfit}. ${whole}`,
    );
    return { name, fields: [] };
  }
  if (byHand && !byHand.supplies) {
    report(
      byHand.place,
      `${name} must declare its return type as Pick<${sideOf(to)}.${to.name}, 'the fields it supplies'>`,
    );
    return { name, fields: [] };
  }
  const { supplies = [], reads = [], place = versioned.place } = byHand ?? {};
  for (const field of supplies.filter((supplied) => !fieldNamed(to, supplied))) {
    report(place, `${name} supplies ${label(to, field)}, which is not a field that it can set`);
  }

  const fields = to.fields.flatMap((target): FieldSource | [] => {
    if (supplies.includes(target.name)) return { kind: 'hand-written', target };
    const source = fieldNamed(from, target.name);
    const match = source && matchFields(source, target, direction);
    if (source && match?.kind === 'match') return { kind: 'generated', target, source, fallback: match.fallback };
    const why = match?.kind === 'mismatch' ? match.why : `${sideOf(from)} has no such field`;
    report(target.place, `nothing sets ${label(to, target.name)}: ${why}. Return it from ${where}`);
    return [];
  });

  for (const source of from.fields) {
    // A namesake that is not supplied by hand is either generated or reported above.
    const hasNamesake = fieldNamed(to, source.name) !== undefined && !supplies.includes(source.name);
    if (hasNamesake || reads.includes(source.name)) continue;
    report(source.place, `${label(from, source.name)} is lost on the way to ${sideOf(to)}. Read it in ${where}`);
  }
  return { name, fields, handWritten: byHand && { takesSource: byHand.takesSource } };
}

function typeMismatch(from: ObjectType, to: ObjectType, direction: Direction): string | undefined {
  // The other way round, the version inherits the marker.
  const losesFields = direction === 'ToHub' && from.rules.preserveUnknownFields && !to.rules.preserveUnknownFields;
  return losesFields ? 'only the version has @preserveUnknownFields' : unionMismatch(from, to);
}

export type Match =
  /** `fallback` is what stands in for an absent source when the target is required. */
  { readonly kind: 'match'; readonly fallback?: JsonValue } | { readonly kind: 'mismatch'; readonly why: string };

/** Whether generated code can fill `target` from `source`, its namesake on the other side. */
function matchFields(source: Field, target: Field, direction: Direction): Match {
  if (!holds(target.value, source.value, direction)) {
    return { kind: 'mismatch', why: `${describe(source.value)} does not convert to ${describe(target.value)}` };
  }
  if (!source.optional || target.optional) return { kind: 'match' };

  // A version's field is about to inherit the hub's default.
  const empty = { list: [], map: {} };
  const { kind } = source.value.shape;
  const candidates = [source.default, target.default, kind === 'list' || kind === 'map' ? empty[kind] : undefined];
  const fallback = candidates.find((candidate) => candidate !== undefined);
  if (fallback !== undefined || kind === 'unreadable') return { kind: 'match', fallback };
  return { kind: 'mismatch', why: 'it is required, and its counterpart is optional with no @default' };
}

function holds(target: Value, source: Value, direction: Direction): boolean {
  const [to, from] = [target.shape, source.shape];
  if (to.kind === 'unreadable' || from.kind === 'unreadable') return true;
  if (to.kind !== from.kind) return false;
  if ('element' in to && 'element' in from) return holds(to.element, from.element, direction);
  if (to.kind === 'CoreValue' && from.kind === 'CoreValue') return to.name === from.name;
  if ('type' in to && 'type' in from) return to.type.name === from.type.name;
  // The other way round, the version's number inherits `@integer`.
  if (direction === 'FromHub' && target.rules.integer && !source.rules.integer) return false;
  if (!('choices' in to)) return true;
  return 'choices' in from && (from.choices ?? []).every((choice) => to.choices?.includes(choice));
}

function describe({ shape, rules }: Value): string {
  if ('element' in shape) return `${shape.kind} of ${describe(shape.element)}`;
  if ('choices' in shape) return (shape.choices ?? []).map((choice) => JSON.stringify(choice)).join(' | ');
  if (shape.kind === 'object') return shape.type.name;
  if (shape.kind === 'CoreValue') return shape.name;
  return rules.integer ? 'integer' : shape.kind;
}
