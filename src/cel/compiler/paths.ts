import { fail, UnsupportedError } from '../errors.js';
import { formatShortest } from '../../machinery/go/numbers.js';
import { dottedName, globalName, type Node } from '../syntax/tree.js';
import { CelList, CelMap } from '../values/collections.js';
import { elementOf } from '../values/static-type.js';
import {
  BOOL,
  DYN,
  isInt64,
  NONE,
  Optional,
  Struct,
  typeOf,
  Uint,
  wholeNumberOf,
  type Value,
} from '../values/value.js';
import { constant, type Compiled, type Run, type Scope } from './scope.js';

type Key = string | boolean | bigint | number | Uint;

interface Step {
  readonly key: Run;
  readonly isOptional: boolean;
}

/** A name, or any value with the fields and indexes that follow it. With `isTest`, it is the argument of `has`. */
export function compilePath(node: Node, scope: Scope, { isInner = false, isTest = false }): Compiled {
  const steps: Step[] = [];
  let root = isTest ? undefined : resolveName(node, scope);
  while (!root && (node.kind === 'select' || node.kind === 'index')) {
    const key = node.kind === 'select' ? constant(node.field) : scope.compile(node.index, scope, true);
    steps.unshift({ key: key.run, isOptional: node.isOptional });
    node = node.operand;
    root = resolveName(node, scope);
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
  const type = steps.reduce((outer, step) => (step.isOptional ? DYN : elementOf(outer)), root.type);
  return { run, type: isTest ? BOOL : type };
}

/** A loop's variable, else a variable of the environment or a constant. The last two may have dots in their names. */
function resolveName(node: Node, scope: Scope): Compiled | undefined {
  const dotted = dottedName(node);
  if (dotted === undefined) return undefined;
  const slot = scope.locals.findLastIndex(({ name }) => name === dotted.split('.', 1)[0]);
  const local = scope.locals[slot];
  if (local) return node.kind === 'name' ? { run: (frame) => frame.locals[slot] ?? null, type: local.type } : undefined;

  const name = globalName(dotted);
  if (scope.variables.has(name)) {
    const run: Run = ({ variables }) => {
      const value = variables[name];
      return value === undefined ? fail(`no such attribute(s): ${name}`) : value;
    };
    return { run, type: DYN };
  }
  const value = scope.libraries.find(({ constants }) => constants?.has(name))?.constants?.get(name);
  return value === undefined ? undefined : constant(value);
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
