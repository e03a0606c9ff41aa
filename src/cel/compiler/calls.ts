import { fail, noSuchOverload, UnsupportedError } from '../errors.js';
import type { Overload } from '../library/overload.js';
import { traversalCost, type Meter } from '../meter.js';
import { dottedName, globalName, type NodeOf } from '../syntax/tree.js';
import { CelList, LIST } from '../values/collections.js';
import { lengthOf, sizeOf } from '../values/comparison.js';
import { either, outerType, type StaticType } from '../values/static-type.js';
import { BYTES, DURATION, DYN, STRING, TIMESTAMP, typeOf, type CelType, type Value } from '../values/value.js';
import { folded } from './fold.js';
import { constant, type Compiled, type Run, type Scope } from './scope.js';

const CONVERSIONS = new Set('bool bytes double duration dyn int string timestamp type uint'.split(' '));
/** Kubernetes words the mismatch of these as it does an operator's. */
const LIKE_OPERATORS = /^[-!_@]|^(?:size|matches|sort)$/;
/** A mismatch of these functions never names them. Nor does an operator's, with one of these types on its left. */
const NAMELESS = new Set(['contains', 'startsWith', 'endsWith']);
const RECEIVERS: readonly CelType[] = [STRING, DURATION, TIMESTAMP];

export function compileCall(node: NodeOf<'call'>, scope: Scope): Compiled {
  const { name, isMethod, operands } = resolveFunction(node, scope);
  const overloads = (scope.functions.get(name) ?? []).filter(
    (overload) => overload.isMethod === isMethod && overload.params.length === operands.length,
  );
  if (overloads.length === 0) {
    const count = node.args.length;
    throw new UnsupportedError(
      `unknown ${isMethod ? 'method' : 'function'} '${name}' with ${count} argument${count === 1 ? '' : 's'}`,
    );
  }
  const args = operands.map((operand) => scope.compile(operand, scope));
  const types = args.map((arg) => arg.type);
  const constants = args.map((arg) => arg.constant);
  for (const library of scope.libraries) library.checkCall?.(name, constants);
  const [, right] = constants;
  // Kubernetes does not evaluate the left side either.
  if (name === '@in' && right instanceof CelList && right.size === 0) return constant(false);
  const surcharge = surchargeFor(name, args);

  const run: Run = (frame) => {
    const values: Value[] = [];
    let length = 0;
    for (const arg of args) {
      const value = arg.run(frame);
      length += lengthOf(value);
      values.push(value);
    }
    frame.meter.scan(length);
    surcharge?.(values[0] ?? null, values[1] ?? null, frame.meter);
    for (const overload of overloads) {
      const result = overload.call(values, frame.meter);
      if (result !== undefined) return result;
    }
    return mismatch(name, overloads, values);
  };
  const compiled = { run, type: resultType(overloads, types) };
  return CONVERSIONS.has(name) ? folded(compiled, args) : compiled;
}

/** `sets.contains(a, b)` parses as a method of `sets`. */
function resolveFunction({ name, target, args }: NodeOf<'call'>, scope: Scope) {
  if (!target) return { name, isMethod: false, operands: args };
  const qualified = globalName(`${dottedName(target) ?? '?'}.${name}`);
  if (scope.functions.has(qualified)) return { name: qualified, isMethod: false, operands: args };
  return { name, isMethod: true, operands: [target, ...args] };
}

function resultType(overloads: readonly Overload[], types: readonly StaticType[]): StaticType {
  const mayFit = (param: CelType, type: CelType): boolean => param === DYN || type === DYN || param.name === type.name;
  const results = overloads
    .filter(({ params }) => params.every((param, index) => mayFit(param, outerType(types[index] ?? DYN))))
    .map(({ result }) => (typeof result === 'function' ? result(types) : result));
  return results.length > 0 ? results.reduce(either) : DYN;
}

/** Kubernetes prices these operators by size only where it knows beforehand which overload will run. */
function surchargeFor(name: string, args: readonly Compiled[]) {
  const types = args.map(({ type }) => outerType(type));
  if (name === '_+_' && (types.includes(STRING) || types.includes(BYTES))) {
    return (a: Value, b: Value, meter: Meter) => meter.charge(Math.max(0, traversalCost(sizeOf(a) + sizeOf(b)) - 1));
  }
  if (name !== '@in' || args[1]?.constant instanceof CelList) return undefined;
  return (_item: Value, range: Value, meter: Meter) =>
    meter.charge(types[1] === LIST ? sizeOf(range) : Math.min(1, sizeOf(range)));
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
