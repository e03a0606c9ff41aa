import {
  fieldNamed,
  objectWithin,
  type Conversion,
  type Counterparts,
  type FieldSource,
  type ObjectType,
} from '../model.js';
import { conversionName, type Direction } from '../names.js';
import type { Report } from '../problems.js';
import type { HandWritten } from './hand-written.js';
import { matchFields } from './match.js';

type Pair = Pick<Counterparts, 'versioned' | 'hub'>;

interface Context {
  readonly version: string;
  readonly handWritten: ReadonlyMap<string, HandWritten>;
  readonly report: Report;
}

/** Plans both conversions of each kind, and of every type that generated code meets inside one. */
export function planConversions(kinds: readonly Pair[], context: Context): Counterparts[] {
  const pairs = new Map(kinds.map(({ versioned, hub }) => [versioned, hub]));
  const planned: Counterparts[] = [];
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
  const where = `${name} in ${version}/conversions.ts`;

  const byHand = handWritten.get(name);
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
