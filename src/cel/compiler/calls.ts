import { fail, noSuchOverload, UnsupportedError } from '../errors.js';
import type { Overload } from '../library/overload.js';
import { traversalCost, type Meter } from '../meter.js';
import type { NodeOf } from '../syntax/tree.js';
import { CelList, LIST } from '../values/collections.js';
import { lengthOf, sizeOf } from '../values/comparison.js';
import { BYTES, DURATION, STRING, TIMESTAMP, typeOf, type CelType, type Value } from '../values/value.js';
import { folded } from './fold.js';
import { constant, type Compiled, type Run, type Scope } from './scope.js';

const CONVERSIONS = new Set('bool bytes double duration dyn int string timestamp type uint'.split(' '));
/** Kubernetes words the mismatch of these as it does an operator's. */
const LIKE_OPERATORS = /^[-!_@]|^(?:size|matches|sort)$/;
/** A mismatch of these functions never names them. Nor does an operator's, with one of these types on its left. */
const NAMELESS = new Set(['contains', 'startsWith', 'endsWith']);
const RECEIVERS: readonly CelType[] = [STRING, DURATION, TIMESTAMP];

export function compileCall(node: NodeOf<'call'>, scope: Scope): Compiled {
  const { name, isMethod, operands, overloads: all, fitting } = scope.checked.callAt(node);
  if (all.length === 0) {
    const count = node.args.length;
    throw new UnsupportedError(
      `unknown ${isMethod ? 'method' : 'function'} '${name}' with ${count} argument${count === 1 ? '' : 's'}`,
    );
  }
  const args = operands.map((operand) => scope.compile(operand, scope));
  const constants = args.map((arg) => arg.constant);
  for (const library of scope.checked.libraries) library.checkCall?.(name, constants);
  const [, right] = constants;
  // Kubernetes does not evaluate the left side either.
  if (name === '@in' && right instanceof CelList && right.size === 0) return constant(false);
  // The checker's choice goes first. It decides, for one, which zero is the sum of an empty list.
  const known = fitting.length === 1 ? fitting[0] : undefined;
  const overloads = known ? [known, ...all.filter((overload) => overload !== known)] : all;
  const surcharge = surchargeFor(name, known, right);

  const runs = args.map((arg) => arg.run);
  const run: Run = (frame) => {
    const values = new Array<Value>(runs.length);
    let length = 0;
    for (let at = 0; at < runs.length; at++) length += lengthOf((values[at] = runs[at]?.(frame) ?? null));
    frame.meter.scan(length);
    surcharge?.(values[0] ?? null, values[1] ?? null, frame.meter);
    for (const overload of overloads) {
      const result = overload.call(values, frame.meter);
      if (result !== undefined) return result;
    }
    return mismatch(name, overloads, values);
  };
  return CONVERSIONS.has(name) ? folded(run, args, scope.isStrict) : { run };
}

type Surcharge = (a: Value, b: Value, meter: Meter) => void;

/** The function itself has charged the first unit. */
const forReading =
  (length: (a: Value, b: Value) => number): Surcharge =>
  (a, b, meter) =>
    meter.charge(Math.max(0, traversalCost(length(a, b)) - 1));

/** Kubernetes prices these by size only where it knows beforehand which overload will run. */
function surchargeFor(name: string, known: Overload | undefined, right: Value | undefined): Surcharge | undefined {
  const [first, second] = known?.params ?? [];
  if (name === '@in') {
    if (right instanceof CelList) return undefined;
    return (_item, range, meter) =>
      meter.charge(second?.name === LIST.name ? sizeOf(range) : Math.min(1, sizeOf(range)));
  }
  if (first !== STRING && first !== BYTES) return undefined;
  if (name === '_+_') return forReading((a, b) => sizeOf(a) + sizeOf(b));
  if (/^_[<>]/.test(name)) return forReading((a, b) => Math.min(sizeOf(a), sizeOf(b)));
  return name === (first === STRING ? BYTES : STRING).name ? forReading(sizeOf) : undefined;
}

function mismatch(name: string, overloads: readonly Overload[], values: readonly Value[]): never {
  if (NAMELESS.has(name)) noSuchOverload();
  if (!LIKE_OPERATORS.test(name)) {
    return fail(`no such overload: ${name}(${values.map((value) => typeOf(value).name).join(', ')})`);
  }
  const [first = null] = values;
  const isKnown = RECEIVERS.includes(typeOf(first)) || overloads.some(({ params }) => params[0]?.has(first));
  return isKnown ? noSuchOverload() : fail(`no such overload: ${name}`);
}
