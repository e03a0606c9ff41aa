import { fail } from '../errors.js';
import type { NodeOf } from '../syntax/tree.js';
import { CelList, CelMap } from '../values/collections.js';
import { typeOf, type Value } from '../values/value.js';
import type { Compiled, Frame, Scope } from './scope.js';

export interface Loop {
  readonly range: Compiled;
  readonly condition: Compiled | undefined;
  readonly body: Compiled;
  /** Where a frame holds the first variable. */
  readonly slot: number;
  /** Binds the variables to each element in turn, for as long as `visit` returns true. It is given the first variable. */
  readonly each: (frame: Frame, range: Value, visit: (first: Value) => boolean) => void;
}

export function compileLoop(node: NodeOf<'loop'>, scope: Scope): Loop {
  const range = scope.compile(node.range, scope);
  const hasTwo = node.variables.length === 2;
  const inner = { ...scope, localCount: scope.localCount + node.variables.length };
  const condition = node.condition && scope.compile(node.condition, inner);
  const body = scope.compile(node.body, inner);

  const slot = scope.localCount;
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
  return { range, condition, body, slot, each };
}

/** `types.Null` for null, `types.String` for a string, and so on. */
function goTypeName(value: Value): string {
  const name = typeOf(value).name.replace(/^.*\.|_type$/g, '');
  return `types.${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}
