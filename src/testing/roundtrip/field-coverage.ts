import fc from 'fast-check';
import { isList, isRecord, valueAt } from '../../machinery/json.js';
import type { Target } from './generators/plan.js';
import type { Slot } from './generators/slots.js';
import { strings } from './generators/strings.js';

/** A slot that has not varied. */
export interface Gap extends Target {
  readonly complaint: string;
}

/** What one slot, and each slot below it, has held. It shows a fuzzer that passes by never trying a field. */
export class FieldCoverage {
  readonly #slot: Slot;
  readonly #fields: ReadonlyMap<string, FieldCoverage>;
  readonly #element: FieldCoverage | undefined;
  readonly #wantedValues: number;
  readonly #values = new Set<string>();
  readonly #mayBeAbsent: boolean;
  #wasAbsent = false;
  #hasOneText: boolean | undefined;

  constructor(slot: Slot, parent?: Slot) {
    this.#slot = slot;
    this.#mayBeAbsent = slot.optional && (parent?.schema.minProperties ?? 0) < (parent?.fields.size ?? 1);
    this.#wantedValues = slot.schema.enum?.length ?? (hasOneValue(slot) ? 1 : 2);
    // A recursive type's fields are judged where they first appear.
    const fields = slot.recursive ? [] : [...slot.fields];
    this.#fields = new Map(fields.map(([name, field]) => [name, new FieldCoverage(field, slot)]));
    this.#element = slot.element && new FieldCoverage(slot.element);
  }

  record(value: unknown): void {
    if (value === undefined) {
      this.#wasAbsent = true;
      return;
    }
    if (this.#values.size < this.#wantedValues && this.#isAllowed(value)) this.#values.add(JSON.stringify(value));
    for (const [name, field] of this.#fields) field.record(valueAt(value, [name]));
    if (isList(value) || isRecord(value)) for (const item of Object.values(value)) this.#element?.record(item);
  }

  /** But for those at or below a pinned path. */
  gaps(pinned: readonly string[], way: readonly Slot[] = []): Gap[] {
    const slot = this.#slot;
    const { path } = slot;
    const choices = slot.schema.enum?.filter((choice) => !this.#values.has(JSON.stringify(choice))) ?? [];
    const gap = (fault: string): Gap => ({ slot, way, choices, complaint: `${path} was ${fault}` });
    if (pinned.includes(path)) return [];
    if (this.#values.size === 0) return [gap('never set')];
    const below = [...this.#fields.values(), ...(this.#element ? [this.#element] : [])];
    // A parent varies if its children do, so only they are named.
    const hasTooFewValues =
      this.#fields.size === 0 && this.#values.size < this.#wantedValues && !(this.#hasOneText ??= hasOneText(slot));
    return [
      ...(hasTooFewValues ? [gap(`only ever ${[...this.#values].sort().join(' or ')}`)] : []),
      ...(this.#mayBeAbsent && !this.#wasAbsent ? [gap('never left out')] : []),
      ...below.flatMap((child) => child.gaps(pinned, [...way, slot])),
    ];
  }

  #isAllowed(value: unknown): boolean {
    return this.#slot.schema.enum?.some((choice) => choice === value) ?? true;
  }
}

function hasOneValue({ schema, fields }: Slot): boolean {
  const { properties, minimum, maximum, maxLength } = schema;
  if (properties !== undefined) return fields.size === 0;
  return (minimum !== undefined && minimum === maximum) || maxLength === 0;
}

/** Enough that a pattern with a second text shows it. */
const TEXTS_TRIED = 200;

/** Whether its pattern gives one text only. The generator decides, since it ignores flags such as `(?i)`. */
function hasOneText({ schema, path }: Slot): boolean {
  if (schema.type !== 'string' || schema.pattern === undefined || schema.enum) return false;
  return new Set(fc.sample(strings(schema, path), { seed: 1, numRuns: TEXTS_TRIED })).size === 1;
}
