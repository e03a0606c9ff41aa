import type { JsonValue } from '../../machinery/meta/scalars.js';
import type { Field, Value } from '../model.js';
import type { Direction } from '../names.js';

export type Match =
  /** `fallback` is what stands in for an absent source when the target is required. */
  { readonly kind: 'match'; readonly fallback?: JsonValue } | { readonly kind: 'mismatch'; readonly why: string };

/** Whether generated code can fill `target` from `source`, its namesake on the other side. */
export function matchFields(source: Field, target: Field, direction: Direction): Match {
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
  return rules.integer ? 'integer' : shape.kind;
}
