import { absorbable, CelError, noSuchOverload } from '../errors.js';
import type { Node, NodeOf } from '../syntax/tree.js';
import { compileCall } from './calls.js';
import { compileList, compileMap, compileStruct } from './literals.js';
import { compileMacro, orElse } from './macros.js';
import { compilePath } from './paths.js';
import { constant, type Compiled, type Run, type Scope } from './scope.js';

/** Turns a node into a closure. Throws an UnsupportedError for a name or a function that the checker did not find. */
export function compileNode(node: Node, scope: Scope, isInner = false): Compiled {
  switch (node.kind) {
    case 'literal':
      return constant(node.value);
    case 'name':
    case 'select':
    case 'index':
      return compilePath(node, scope, { isInner });
    case 'has':
      return compilePath(node.select, scope, { isTest: true });
    case 'loop':
      return compileMacro(node, scope);
    case 'call':
      return orElse(node, scope) ?? compileCall(node, scope);
    case 'logical':
      return compileLogical(node, scope);
    case 'conditional':
      return compileConditional(node, scope);
    case 'list':
      return compileList(node, scope);
    case 'map':
      return compileMap(node, scope);
    case 'struct':
      return compileStruct(node, scope);
  }
}

/** One deciding term outweighs errors in the others, wherever it stands. */
function compileLogical({ operator, terms }: NodeOf<'logical'>, scope: Scope): Compiled {
  const deciding = operator === '||';
  const runs = terms.map((term) => compileNode(term, scope).run);
  const run: Run = (frame) => {
    let failure: CelError | undefined;
    frame.meter.step(runs.length);
    for (const term of runs) {
      try {
        const value = term(frame);
        if (value === deciding) return deciding;
        if (value !== !deciding) noSuchOverload();
      } catch (error) {
        const absorbed = absorbable(error);
        failure ??= absorbed;
      }
    }
    if (failure) throw failure;
    return !deciding;
  };
  return { run };
}

function compileConditional(node: NodeOf<'conditional'>, scope: Scope): Compiled {
  const condition = compileNode(node.condition, scope).run;
  const [ifTrue, ifFalse] = [compileNode(node.ifTrue, scope, true), compileNode(node.ifFalse, scope, true)];
  const run: Run = (frame) => {
    const value = condition(frame);
    return typeof value === 'boolean' ? (value ? ifTrue : ifFalse).run(frame) : noSuchOverload();
  };
  return { run };
}
