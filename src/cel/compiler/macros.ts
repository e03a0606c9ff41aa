import { absorbable, fail, noSuchOverload, type CelError } from '../errors.js';
import { sortByKeys } from '../library/lists.js';
import type { Node, NodeOf } from '../syntax/tree.js';
import { BuiltMap, CelList, CelMap, listOf, MAP } from '../values/collections.js';
import { elementOf } from '../values/static-type.js';
import { BOOL, DYN, NONE, Optional, OPTIONAL, typeOf, type Value } from '../values/value.js';
import { LIST_COST } from './literals.js';
import { compileLoop, variableName, type Loop } from './loop.js';
import { compilePath } from './paths.js';
import type { Compiled, Frame, Run, Scope } from './scope.js';

// Kubernetes expands a macro into a fold over an accumulator. The costs here are those of the expansion's own nodes.

/** Undefined if the call is not a macro's. */
export function compileMacro({ name, target, args }: NodeOf<'call'>, scope: Scope): Compiled | undefined {
  const [first, second] = args;
  if (!target) {
    const isTest = name === 'has' && args.length === 1 && first?.kind === 'select';
    return isTest ? compilePath(first, scope, { isTest }) : undefined;
  }
  if (!first) return undefined;
  if (!second)
    return name === 'or' || name === 'orValue' ? orElse(target, first, scope, name === 'orValue') : undefined;
  const loop = (variableCount: number): Loop => compileLoop(target, args, variableCount, scope);
  switch (`${name}/${args.length}`) {
    case 'all/2':
    case 'all/3':
      return quantify(loop(args.length - 1), false);
    case 'exists/2':
    case 'exists/3':
      return quantify(loop(args.length - 1), true);
    case 'exists_one/2':
    case 'exists_one/3':
    case 'existsOne/2':
    case 'existsOne/3':
      return existsOne(loop(args.length - 1));
    case 'filter/2':
      return toList(compileLoop(target, [first, second, first], 1, scope));
    case 'map/2':
    case 'map/3':
      return toList(loop(1));
    case 'transformList/3':
    case 'transformList/4':
      return toList(loop(2));
    case 'transformMap/3':
    case 'transformMap/4':
      return toMap(loop(2), 3, insert);
    case 'transformMapEntry/3':
    case 'transformMapEntry/4':
      return toMap(loop(2), 2, insertAll);
    case 'sortBy/2':
      return sortBy(loop(1));
    case 'optMap/2':
    case 'optFlatMap/2':
      return mapOptional(target, first, second, scope, name === 'optMap');
    default:
      return undefined;
  }
}

/** `all` and `exists`. One deciding element outweighs errors in the others. */
function quantify({ range, each, body }: Loop, deciding: boolean): Compiled {
  const run: Run = (frame) => {
    const outcome: { isDecided: boolean; failure?: CelError } = { isDecided: false };
    each(frame, range.run(frame), () => {
      frame.meter.charge(deciding ? 4 : 3);
      try {
        const value = body.run(frame);
        if (typeof value !== 'boolean') noSuchOverload();
        outcome.isDecided = value === deciding;
      } catch (error) {
        const absorbed = absorbable(error);
        outcome.failure ??= absorbed;
      }
      return !outcome.isDecided;
    });
    frame.meter.charge(1);
    if (outcome.isDecided) return deciding;
    if (outcome.failure) throw outcome.failure;
    return !deciding;
  };
  return { run, type: BOOL };
}

/** Visits the elements that pass the condition. A condition's error replaces any earlier one, as in the fold. */
function gather(frame: Frame, { each, condition }: Loop, range: Value, visit: (key: Value) => void): void {
  const outcome: { failure?: CelError } = {};
  each(frame, range, (key) => {
    try {
      const passes = condition ? condition.run(frame) : true;
      if (typeof passes !== 'boolean') noSuchOverload();
      if (passes && !outcome.failure) visit(key);
    } catch (error) {
      outcome.failure = absorbable(error);
    }
    return true;
  });
  frame.meter.charge(1);
  if (outcome.failure) throw outcome.failure;
}

function existsOne(loop: Loop): Compiled {
  const counting = { ...loop, condition: loop.body };
  const run: Run = (frame) => {
    let count = 0;
    gather(frame, counting, loop.range.run(frame), () => {
      frame.meter.charge(2);
      count++;
    });
    frame.meter.charge(1);
    return count === 1;
  };
  return { run, type: BOOL };
}

function collect(frame: Frame, loop: Loop, range: Value): CelList {
  const items: Value[] = [];
  gather(frame, loop, range, () => {
    frame.meter.charge(loop.body.constant === undefined ? 2 + LIST_COST : 2);
    items.push(loop.body.run(frame));
  });
  return listOf(items);
}

const toList = (loop: Loop): Compiled => ({
  run: (frame) => collect(frame, loop, loop.range.run(frame)),
  type: { element: loop.body.type },
});

function sortBy(loop: Loop): Compiled {
  const run: Run = (frame) => {
    const range = loop.range.run(frame);
    const keys = collect(frame, loop, range);
    return range instanceof CelList ? sortByKeys(range, keys, frame.meter) : noSuchOverload();
  };
  return { run, type: { element: elementOf(loop.range.type) } };
}

function toMap(
  loop: Loop,
  cost: number,
  add: (map: BuiltMap, key: Value, value: Value, frame: Frame) => void,
): Compiled {
  const run: Run = (frame) => {
    const map = new BuiltMap();
    gather(frame, loop, loop.range.run(frame), (key) => {
      frame.meter.charge(cost);
      add(map, key, loop.body.run(frame), frame);
    });
    return map;
  };
  return { run, type: MAP };
}

function insert(map: BuiltMap, key: Value, value: Value): void {
  if (map.get(key) !== undefined) {
    fail(`insert failed: key ${typeof key === 'object' ? `of type ${typeOf(key).name}` : String(key)} already exists`);
  }
  map.set(key, value);
}

function insertAll(map: BuiltMap, _key: Value, entries: Value, { meter }: Frame): void {
  if (!(entries instanceof CelMap)) fail(`no such overload: cel.@mapInsert(map, ${typeOf(entries).name})`);
  meter.buildList(4 * entries.size);
  for (const [key, value] of entries.entries()) insert(map, key, value);
}

function mapOptional(target: Node, variable: Node, result: Node, scope: Scope, wraps: boolean): Compiled {
  const operand = scope.compile(target, scope).run;
  const slot = scope.locals.length;
  const locals = [...scope.locals, { name: variableName(variable), type: DYN }];
  const body = scope.compile(result, { ...scope, locals }).run;
  const run: Run = (frame) => {
    const optional = operand(frame);
    if (!(optional instanceof Optional)) return fail(`no such overload: hasValue(${typeOf(optional).name})`);
    frame.meter.charge(1);
    if (optional.value === undefined) return NONE;
    frame.locals[slot] = optional.value;
    return wraps ? new Optional(body(frame)) : body(frame);
  };
  return { run, type: OPTIONAL };
}

/** `or` and `orValue` evaluate their argument only if they need it. They pass on a receiver that is no optional. */
function orElse(target: Node, fallback: Node, scope: Scope, unwraps: boolean): Compiled {
  const [first, second] = [scope.compile(target, scope), scope.compile(fallback, scope)];
  const run: Run = (frame) => {
    const optional = first.run(frame);
    if (!(optional instanceof Optional)) return optional;
    if (optional.value === undefined) return second.run(frame);
    return unwraps ? optional.value : optional;
  };
  return { run, type: DYN };
}
