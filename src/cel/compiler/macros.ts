import { absorbable, fail, noSuchOverload, type CelError } from '../errors.js';
import { sortByKeys } from '../library/lists.js';
import type { NodeOf } from '../syntax/tree.js';
import { BuiltMap, CelList, CelMap, listOf } from '../values/collections.js';
import { NONE, Optional, typeOf, type Value } from '../values/value.js';
import { LIST_COST } from './literals.js';
import { compileLoop, type Loop } from './loop.js';
import type { Compiled, Frame, Run, Scope } from './scope.js';

// Kubernetes expands a macro into a fold over an accumulator. The costs here are those of the expansion's own nodes.

export function compileMacro(node: NodeOf<'loop'>, scope: Scope): Compiled {
  const loop = compileLoop(node, scope);
  switch (node.macro) {
    case 'all':
    case 'exists':
      return quantify(loop, node.macro === 'exists');
    case 'existsOne':
      return existsOne(loop);
    case 'map':
      return { run: (frame) => collect(frame, loop, loop.range.run(frame)) };
    case 'transformMap':
      return toMap(loop, 3, insert);
    case 'transformMapEntry':
      return toMap(loop, 2, insertAll);
    case 'sortBy':
      return sortBy(loop);
    case 'optMap':
    case 'optFlatMap':
      return mapOptional(loop, node.macro === 'optMap');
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
  return { run };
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
  return { run };
}

function collect(frame: Frame, loop: Loop, range: Value): CelList {
  const items: Value[] = [];
  gather(frame, loop, range, () => {
    frame.meter.charge(loop.body.constant === undefined ? 2 + LIST_COST : 2);
    items.push(loop.body.run(frame));
  });
  return listOf(items);
}

function sortBy(loop: Loop): Compiled {
  const run: Run = (frame) => {
    const range = loop.range.run(frame);
    const keys = collect(frame, loop, range);
    return range instanceof CelList ? sortByKeys(range, keys, frame.meter) : noSuchOverload();
  };
  return { run };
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
  return { run };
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

function mapOptional({ range, body, slot }: Loop, wraps: boolean): Compiled {
  const run: Run = (frame) => {
    const optional = range.run(frame);
    if (!(optional instanceof Optional)) return fail(`no such overload: hasValue(${typeOf(optional).name})`);
    frame.meter.charge(1);
    if (optional.value === undefined) return NONE;
    frame.locals[slot] = optional.value;
    return wraps ? new Optional(body.run(frame)) : body.run(frame);
  };
  return { run };
}

/** `or` and `orValue` evaluate their argument only if they need it. They pass on a receiver that is no optional. */
export function orElse({ name, target, args }: NodeOf<'call'>, scope: Scope): Compiled | undefined {
  const [fallback] = args;
  const unwraps = name === 'orValue';
  if (!(unwraps || name === 'or') || !target || !fallback || args.length > 1) return undefined;
  const [first, second] = [scope.compile(target, scope), scope.compile(fallback, scope)];
  const run: Run = (frame) => {
    const optional = first.run(frame);
    if (!(optional instanceof Optional)) return optional;
    if (optional.value === undefined) return second.run(frame);
    return unwraps ? optional.value : optional;
  };
  return { run };
}
