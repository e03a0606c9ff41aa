import type { Meter } from '../meter.js';
import { CelType, DYN, isBoxed, typeOfClass, Uint, wholeNumberOf, type Boxed, type Value } from './value.js';

/** What may be known of a list besides its elements. A schema's list types `set` and `map` change `==` and `+`. */
export interface ListTraits {
  /** Whether `+` made it. */
  readonly isJoined?: boolean;
  readonly equals?: (list: CelList, other: CelList, meter: Meter) => boolean;
  readonly concat?: (list: CelList, other: CelList, meter: Meter) => CelList;
}

export class CelList implements Boxed {
  readonly size: number;
  /** The index must be in range. */
  readonly at: (index: number) => Value;
  readonly traits: ListTraits | undefined;

  constructor(size: number, at: (index: number) => Value, traits?: ListTraits) {
    this.size = size;
    this.at = at;
    this.traits = traits;
  }

  get type(): CelType {
    return LIST;
  }

  toArray(): Value[] {
    const items: Value[] = [];
    for (let index = 0; index < this.size; index++) items.push(this.at(index));
    return items;
  }
}

export const listOf = (items: readonly Value[], traits?: ListTraits): CelList =>
  new CelList(items.length, (index) => items[index] ?? null, traits);

export abstract class CelMap implements Boxed {
  abstract get(key: Value): Value | undefined;
  abstract keys(): readonly Value[];

  /** Takes the place of comparing the entries. */
  equalsMap?(other: CelMap, meter: Meter): boolean | undefined;

  get size(): number {
    return this.keys().length;
  }

  get type(): CelType {
    return MAP;
  }

  entries(): [Value, Value][] {
    return this.keys().map((key) => [key, this.get(key) ?? null]);
  }
}

/** A map that an expression makes. It is not changed once another part of the expression can see it. */
export class BuiltMap extends CelMap {
  readonly #values = new Map<Value, Value>();
  /** The one instance that stands for all the boxed keys that equal it. */
  #boxedKeys: Map<string, Value> | undefined;
  #keys: Value[] | undefined;

  set(key: Value, value: Value): void {
    const name = nameOf(key);
    if (name !== undefined && !this.#boxedKeys?.has(name)) (this.#boxedKeys ??= new Map()).set(name, key);
    this.#values.set(this.#stored(key), value);
  }

  delete(key: Value): void {
    this.#values.delete(this.#stored(key));
  }

  get(key: Value): Value | undefined {
    const value = this.#values.get(this.#stored(key));
    const whole = value === undefined ? wholeNumberOf(key) : undefined;
    if (whole === undefined) return value;
    // A number finds an int or a uint that equals it.
    return this.#values.get(this.#values.has(whole) ? whole : this.#stored(new Uint(whole)));
  }

  keys(): readonly Value[] {
    return (this.#keys ??= [...this.#values.keys()]);
  }

  #stored(key: Value): Value {
    const name = this.#boxedKeys && nameOf(key);
    return name === undefined ? key : (this.#boxedKeys?.get(name) ?? key);
  }
}

const nameOf = (key: Value): string | undefined =>
  isBoxed(key) && key.identity !== undefined ? `${key.type.name} ${key.identity}` : undefined;

export function mapOf(entries: Iterable<readonly [Value, Value]>): CelMap {
  const map = new BuiltMap();
  for (const [key, value] of entries) map.set(key, value);
  return map;
}

export const LIST: CelType<CelList> = typeOfClass('list', CelList).of(DYN);
export const MAP: CelType<CelMap> = typeOfClass('map', CelMap).of(DYN, DYN);

/** A parameter that tests the elements too. As in Kubernetes, the first stands for all. */
export const listOfType = (type: CelType): CelType<CelList> =>
  new CelType(
    'list',
    (value): value is CelList => value instanceof CelList && (value.size === 0 || type.has(value.at(0))),
    [type],
  );
