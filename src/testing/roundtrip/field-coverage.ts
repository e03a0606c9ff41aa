import { isList, isRecord, valueAt } from '../../machinery/json.js';
import type { Target } from './generators/plan.js';
import type { Slot } from './generators/slots.js';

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
  #wasAbsent = false;

  constructor(slot: Slot) {
    this.#slot = slot;
    this.#wantedValues = slot.schema.enum?.length ?? (hasOneValue(slot) ? 1 : 2);
    // A recursive type's fields are judged where they first appear.
    const fields = slot.recursive ? [] : [...slot.fields];
    this.#fields = new Map(fields.map(([name, field]) => [name, new FieldCoverage(field)]));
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
    const { path, optional } = slot;
    const choices = slot.schema.enum?.filter((choice) => !this.#values.has(JSON.stringify(choice))) ?? [];
    const gap = (fault: string): Gap => ({ slot, way, choices, complaint: `${path} was ${fault}` });
    if (pinned.includes(path)) return [];
    if (this.#values.size === 0) return [gap('never set')];
    const below = [...this.#fields.values(), ...(this.#element ? [this.#element] : [])];
    // A parent varies if its children do, so only they are named.
    const hasTooFewValues = this.#fields.size === 0 && this.#values.size < this.#wantedValues;
    return [
      ...(hasTooFewValues ? [gap(`only ever ${[...this.#values].sort().join(' or ')}`)] : []),
      ...(optional && !this.#wasAbsent ? [gap('never left out')] : []),
      ...below.flatMap((child) => child.gaps(pinned, [...way, slot])),
    ];
  }

  #isAllowed(value: unknown): boolean {
    return this.#slot.schema.enum?.some((choice) => choice === value) ?? true;
  }
}

function hasOneValue({ schema, fields }: Slot): boolean {
  const { properties, minimum, maximum, maxLength, pattern = '' } = schema;
  if (properties !== undefined) return fields.size === 0;
  return (minimum !== undefined && minimum === maximum) || maxLength === 0 || /^\^[\w/-]*\$$/.test(pattern);
}
