import type { Meter } from '../meter.js';

/** An int is a bigint, a double is a number, and bytes are a Uint8Array. */
export type Value = null | boolean | bigint | number | string | Uint8Array | Boxed;

/** A value of any other type, lists and maps among them. A library adds a type by implementing this. */
export interface Boxed {
  readonly type: CelType;
  /** If it is set, values of one type are equal, and are one key in a map, when it is the same. */
  readonly identity?: string;
  /** Takes the place of `identity` in comparisons. Undefined means that `==` has no overload for the pair. */
  equals?(other: Value, meter: Meter): boolean | undefined;
}

/** What the checker knows of a value. */
export interface Type {
  readonly name: string;
  /** Such as the type of a list's elements. */
  readonly params: readonly Type[];
  /** Only an object has it. Undefined for a name that is not one of its fields. */
  readonly field?: (name: string) => Type | undefined;
  /** Whether a scalar may be compared with null, as one of protobuf's wrappers may. */
  readonly isWrapper?: boolean;
  /** The most characters or elements that a schema allows, for the estimate of cost. */
  readonly maxSize?: number;
}

/** A type, both as the value of `type(x)` and as the test that a function puts its arguments to. */
export class CelType<T extends Value = Value> implements Boxed, Type {
  readonly name: string;
  readonly has: (value: Value) => value is T;
  readonly params: readonly Type[];

  constructor(name: string, has: (value: Value) => value is T, params: readonly Type[] = []) {
    this.name = name;
    this.has = has;
    this.params = params;
  }

  /** Such as `LIST.of(STRING)`. Only the checker looks at the parameters. */
  of(...params: readonly Type[]): CelType<T> {
    return new CelType(this.name, this.has, params);
  }

  get type(): CelType {
    return TYPE;
  }

  get identity(): string {
    return this.name;
  }
}

export const typeOfClass = <T extends Value>(name: string, boxed: abstract new (...args: never[]) => T): CelType<T> =>
  new CelType(name, (value): value is T => value instanceof boxed);

export class Uint implements Boxed {
  readonly value: bigint;

  constructor(value: bigint) {
    this.value = value;
  }

  get type(): CelType {
    return UINT;
  }

  get identity(): string {
    return String(this.value);
  }
}

export class Duration implements Boxed {
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    this.nanos = nanos;
  }

  get type(): CelType {
    return DURATION;
  }

  get identity(): string {
    return String(this.nanos);
  }
}

export class Timestamp implements Boxed {
  /** Since 1970. */
  readonly nanos: bigint;
  /** The zone that it was written in, which only `string()` shows. */
  readonly offsetSeconds: number;

  constructor(nanos: bigint, offsetSeconds = 0) {
    this.nanos = nanos;
    this.offsetSeconds = offsetSeconds;
  }

  get type(): CelType {
    return TIMESTAMP;
  }

  get identity(): string {
    return String(this.nanos);
  }
}

export class Optional implements Boxed {
  readonly value: Value | undefined;

  constructor(value: Value | undefined) {
    this.value = value;
  }

  get type(): CelType {
    return OPTIONAL;
  }
}

/** The value of a literal such as `Name{field: 1}`. */
export class Struct implements Boxed {
  readonly type: CelType;
  readonly fields: ReadonlyMap<string, Value>;
  /** What a field reads as when it is not set, if that is not null. */
  readonly defaults: ReadonlyMap<string, Value> | undefined;

  constructor(typeName: string, fields: ReadonlyMap<string, Value>, defaults?: ReadonlyMap<string, Value>) {
    this.type = structType(typeName);
    this.fields = fields;
    this.defaults = defaults;
  }
}

export const structType = (name: string): CelType<Struct> =>
  new CelType(name, (value): value is Struct => value instanceof Struct && value.type.name === name);

const anything = (name: string): CelType => new CelType(name, (_value): _value is Value => true);

export const DYN = anything('dyn');
/** In a signature, each stands for one type throughout. */
export const [A, B] = [anything('A'), anything('B')];
export const NULL = new CelType('null_type', (value) => value === null);
export const BOOL = new CelType('bool', (value) => typeof value === 'boolean');
export const INT = new CelType('int', (value) => typeof value === 'bigint');
export const DOUBLE = new CelType('double', (value) => typeof value === 'number');
export const STRING = new CelType('string', (value) => typeof value === 'string');
export const BYTES = new CelType('bytes', (value) => value instanceof Uint8Array);
export const UINT: CelType<Uint> = typeOfClass('uint', Uint);
export const DURATION: CelType<Duration> = typeOfClass('google.protobuf.Duration', Duration);
export const TIMESTAMP: CelType<Timestamp> = typeOfClass('google.protobuf.Timestamp', Timestamp);
export const OPTIONAL: CelType<Optional> = typeOfClass('optional_type', Optional).of(DYN);
export const TYPE: CelType<CelType> = new CelType('type', (value): value is CelType => value instanceof CelType);

export const NONE = new Optional(undefined);

export function typeOf(value: Value): CelType {
  if (typeof value === 'string') return STRING;
  if (typeof value === 'bigint') return INT;
  if (typeof value === 'number') return DOUBLE;
  if (typeof value === 'boolean') return BOOL;
  if (value === null) return NULL;
  return value instanceof Uint8Array ? BYTES : value.type;
}

export const isBoxed = (value: Value): value is Boxed =>
  typeof value === 'object' && value !== null && !(value instanceof Uint8Array);

export const isInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;
export const isUint64 = (value: bigint): boolean => BigInt.asUintN(64, value) === value;

/** The whole number that a value of any numeric type stands for. */
export function wholeNumberOf(value: Value): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : undefined;
  return value instanceof Uint ? value.value : undefined;
}
