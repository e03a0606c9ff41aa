import type { Meter } from '../meter.js';
import type { StaticType } from '../values/static-type.js';
import type { CelType, Value } from '../values/value.js';

/** One signature of a function. A method's receiver is its first argument. */
export interface Overload {
  readonly name: string;
  readonly isMethod: boolean;
  readonly params: readonly CelType[];
  readonly result: Result;
  /** Undefined if the arguments do not fit. */
  readonly call: (args: readonly Value[], meter: Meter) => Value | undefined;
}

/** Functions, and the names that come with them. */
export interface Library {
  readonly overloads?: readonly Overload[];
  readonly constants?: ReadonlyMap<string, Value>;
  /** Sees each call as it is compiled, with those arguments that are constants. It may throw. */
  readonly checkCall?: (name: string, constants: readonly (Value | undefined)[]) => void;
  /** How to make the value of `Name{…}`, if the name is this library's. */
  readonly builderOf?: (typeName: string) => ((fields: ReadonlyMap<string, Value>) => Value) | undefined;
}

type Result = StaticType | ((args: readonly StaticType[]) => StaticType);

type Args<P extends readonly CelType[]> = { -readonly [K in keyof P]: P[K] extends CelType<infer T> ? T : never };

const define =
  (isMethod: boolean) =>
  <const P extends readonly CelType[]>(
    name: string,
    params: P,
    result: Result,
    run: (...args: [...Args<P>, Meter]) => Value,
    /** In Kubernetes' units. Without it, a call costs 1. */
    cost?: (...args: [...Args<P>, Meter]) => number,
  ): Overload => {
    const fits = (args: readonly unknown[], values: readonly Value[]): args is Args<P> =>
      params.every((param, index) => param.has(values[index] ?? null));
    const call = (values: readonly Value[], meter: Meter): Value | undefined => {
      const args: readonly unknown[] = values;
      if (!fits(args, values)) return undefined;
      meter.charge(cost ? cost(...args, meter) : 1);
      return run(...args, meter);
    };
    return { name, isMethod, params, result, call };
  };

export const func = define(false);
export const method = define(true);

export const constantsFor = (...types: readonly CelType[]): Map<string, Value> =>
  new Map(types.map((type) => [type.name, type]));
