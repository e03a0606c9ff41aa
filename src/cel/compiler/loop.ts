import { fail, UnsupportedError } from '../errors.js';
import type { Node } from '../syntax/tree.js';
import { CelList, CelMap, LIST } from '../values/collections.js';
import { elementOf, outerType } from '../values/static-type.js';
import { DYN, INT, typeOf, type Value } from '../values/value.js';
import type { Compiled, Frame, Scope } from './scope.js';

/** The parts of `range.macro(variables…, condition?, body)`. */
export interface Loop {
  readonly range: Compiled;
  readonly condition: Compiled | undefined;
  readonly body: Compiled;
  /** Binds the variables to each element in turn, for as long as `visit` returns true. It is given the first variable. */
  readonly each: (frame: Frame, range: Value, visit: (first: Value) => boolean) => void;
}

export function variableName(node: Node): string {
  if (node.kind !== 'name') throw new UnsupportedError("a macro's variable must be a simple name");
  return node.name;
}

export function compileLoop(target: Node, args: readonly Node[], variableCount: number, scope: Scope): Loop {
  const range = scope.compile(target, scope);
  const hasTwo = variableCount === 2;
  const element = elementOf(range.type);
  const types = hasTwo ? [outerType(range.type) === LIST ? INT : DYN, element] : [element];
  const variables = args
    .slice(0, variableCount)
    .map((arg, at) => ({ name: variableName(arg), type: types[at] ?? DYN }));
  const inner = { ...scope, locals: [...scope.locals, ...variables] };
  const [body, condition] = args
    .slice(variableCount)
    .map((arg) => scope.compile(arg, inner))
    .reverse();
  if (!body) throw new UnsupportedError('a macro needs an expression');

  const slot = scope.locals.length;
  const each: Loop['each'] = ({ locals, meter }, values, visit) => {
    const bind = (first: Value, second: Value): boolean => {
      meter.step();
      locals[slot] = first;
      if (hasTwo) locals[slot + 1] = second;
      return visit(first);
    };
    if (values instanceof CelList) {
      for (let index = 0; index < values.size; index++) {
        const item = values.at(index);
        if (!bind(hasTwo ? BigInt(index) : item, item)) return;
      }
    } else if (values instanceof CelMap) {
      for (const key of values.keys()) if (!bind(key, hasTwo ? (values.get(key) ?? null) : null)) return;
    } else {
      const type = goTypeName(values);
      fail(hasTwo ? `unsupported comprehension range type: ${type}` : `got '${type}', expected iterable type`);
    }
  };
  return { range, condition, body, each };
}

/** `types.Null` for null, `types.String` for a string, and so on. */
function goTypeName(value: Value): string {
  const name = typeOf(value).name.replace(/^.*\.|_type$/g, '');
  return `types.${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}
