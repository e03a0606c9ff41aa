import type { Meter } from '../meter.js';
import type { CelType, Type, Value } from '../values/value.js';

/** What the checker knows of a function. A method's receiver is its first argument. */
export interface Signature {
  readonly params: readonly CelType[];
  readonly result: Type;
}

export interface Overload extends Signature {
  readonly name: string;
  readonly isMethod: boolean;
  /** Whether the checker refuses it, so that only a `dyn` can reach it. */
  readonly isUndeclared?: boolean;
  /** Undefined if the arguments do not fit. */
  readonly call: (args: readonly Value[], meter: Meter) => Value | undefined;
}

/** Functions, and the names that come with them. */
export interface Library {
  readonly overloads?: readonly Overload[];
  readonly constants?: ReadonlyMap<string, Value>;
  /** Sees each call as it is compiled, with those arguments that are constants. It may throw. */
  readonly checkCall?: (name: string, constants: readonly (Value | undefined)[]) => void;
  /** The fields of those literals that cannot have any others, by the name of their type. */
  readonly structFields?: ReadonlyMap<string, ReadonlyMap<string, Type>>;
  /** How to make the value of `Name{…}`, if the name is this library's. */
  readonly builderOf?: (typeName: string) => ((fields: ReadonlyMap<string, Value>) => Value) | undefined;
}

type Args<P extends readonly CelType[]> = { -readonly [K in keyof P]: P[K] extends CelType<infer T> ? T : never };

/** The arguments must fit. Spreading them would take longer than most functions do. */
function invoke<R>(typed: (...args: never) => R, args: readonly Value[], meter: Meter): R {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the caller has tested each argument
  const work = typed as (...args: (Value | Meter | undefined)[]) => R;
  if (args.length === 1) return work(args[0], meter);
  return args.length === 2 ? work(args[0], args[1], meter) : work(...args, meter);
}

const define =
  (isMethod: boolean) =>
  <const P extends readonly CelType[]>(
    name: string,
    params: P,
    result: Type,
    run: (...args: [...Args<P>, Meter]) => Value,
    /** In Kubernetes' units. Without it, a call costs 1. */
    cost?: (...args: [...Args<P>, Meter]) => number,
  ): Overload => {
    const call = (args: readonly Value[], meter: Meter): Value | undefined => {
      for (let at = 0; at < params.length; at++) if (!params[at]?.has(args[at] ?? null)) return undefined;
      meter.charge(cost ? invoke(cost, args, meter) : 1);
      return invoke(run, args, meter);
    };
    return { name, isMethod, params, result, call };
  };

export const func = define(false);
export const method = define(true);

/** For a function that takes more at run time than the checker lets through. */
export const declaredAs = (overload: Overload, signatures: readonly Partial<Signature>[]): Overload[] =>
  signatures.map((signature) => ({ ...overload, ...signature }));

export const constantsFor = (...types: readonly CelType[]): Map<string, Value> =>
  new Map(types.map((type) => [type.name, type]));
