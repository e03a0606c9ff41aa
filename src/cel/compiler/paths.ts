import { fail, UnsupportedError } from '../errors.js';
import { formatShortest } from '../../machinery/go/numbers.js';
import type { Node } from '../syntax/tree.js';
import { CelList, CelMap } from '../values/collections.js';
import { isInt64, NONE, Optional, Struct, typeOf, Uint, wholeNumberOf, type Value } from '../values/value.js';
import { folded } from './fold.js';
import { constant, type Compiled, type Run, type Scope } from './scope.js';

type Key = string | boolean | bigint | number | Uint;

interface Step {
  readonly key: Run;
  readonly isOptional: boolean;
}

/** A name, or any value with the fields and indexes that follow it. With `isTest`, it is the argument of `has`. */
export function compilePath(node: Node, scope: Scope, { isInner = false, isTest = false }): Compiled {
  const steps: Step[] = [];
  let root = isTest ? undefined : compileName(node, scope);
  while (!root && (node.kind === 'select' || node.kind === 'index')) {
    const key = node.kind === 'select' ? constant(node.field) : scope.compile(node.index, scope, true);
    if (scope.isStrict) folded((frame) => asKey(key.run(frame)), [key], true);
    steps.unshift({ key: key.run, isOptional: node.isOptional });
    node = node.operand;
    root = compileName(node, scope);
  }
  if (!root && node.kind === 'name') throw new UnsupportedError(`undeclared reference to '${node.name}'`);
  root ??= scope.compile(node, scope, true);
  if (steps.length === 0 && root.constant !== undefined) return root;

  const start = root.run;
  const startCost = isInner || isTest || node.kind === 'conditional' ? 0 : 1;
  const run: Run = (frame) => {
    frame.meter.charge(startCost);
    let value: Value | undefined = start(frame);
    // Once one step is optional, so are all that follow.
    let isOptional = false;
    if (steps.length > 0 && value instanceof Optional) [value, isOptional] = [value.value, true];
    for (let at = 0; at < steps.length && value !== undefined; at++) {
      const step = steps[at];
      if (!step) break;
      const key = asKey(step.key(frame));
      isOptional ||= step.isOptional;
      const mayLack = isOptional || (isTest && at === steps.length - 1);
      const found: Value | undefined = find(value, key);
      value = found !== undefined || mayLack ? found : whenAbsent(value, key);
      // Kubernetes charges nothing for an optional step that finds nothing.
      if (value !== undefined || !isOptional) frame.meter.charge(1);
    }
    if (isTest) return value !== undefined;
    return value === undefined ? NONE : isOptional ? new Optional(value) : value;
  };
  return { run };
}

/** Undefined unless the node is a whole name, which may have dots in it. */
function compileName(node: Node, scope: Scope): Compiled | undefined {
  const reference = scope.checked.references.get(node);
  if (!reference) return undefined;
  switch (reference.kind) {
    case 'local':
      return { run: ({ locals }) => locals[reference.slot] ?? null };
    case 'constant':
      return constant(reference.value);
    case 'variable': {
      const run: Run = ({ variables }) => {
        const value = variables[reference.name];
        return value === undefined ? fail(`no such attribute(s): ${reference.name}`) : value;
      };
      return { run };
    }
  }
}

function asKey(value: Value): Key {
  if (typeof value !== 'object' || value instanceof Uint) return value;
  return fail(`invalid qualifier type: ${typeOf(value).name}`);
}

function find(container: Value, key: Key): Value | undefined {
  if (container instanceof CelMap) return container.get(key);
  if (container instanceof Struct) return typeof key === 'string' ? container.fields.get(key) : undefined;
  if (!(container instanceof CelList)) return undefined;
  if (typeof key === 'string' || typeof key === 'boolean') fail(`unsupported index type '${typeOf(key).name}' in list`);
  const index = wholeNumberOf(key);
  if (index === undefined || !isInt64(index)) fail(`unsupported index value ${show(key)} in list`);
  return index >= 0 && index < container.size ? container.at(Number(index)) : undefined;
}

function whenAbsent(container: Value, key: Key): Value {
  if (container instanceof Struct && typeof key === 'string') return container.defaults?.get(key) ?? null;
  return fail(`${container instanceof CelList ? 'index out of bounds' : 'no such key'}: ${show(key)}`);
}

const show = (key: Key): string =>
  typeof key === 'number' ? formatShortest(key) : String(key instanceof Uint ? key.value : key);
