import type { Node } from '../../../cel/index.js';
import type { Expression } from './expression.js';

/** A name that an expression reads, and the fields that it selects from it in turn. */
export type Reference = readonly string[];

/** All but those to a macro's own variables. A function's namespace, such as `sets`, counts as a name. */
export function referencesIn(node: Node, locals: readonly string[] = []): Reference[] {
  const inAll = (nodes: readonly Node[], bound = locals) => nodes.flatMap((each) => referencesIn(each, bound));
  const path = pathOf(node);
  if (path) {
    const [name = '', ...fields] = path;
    return locals.includes(name) ? [] : [[name.replace(/^\./, ''), ...fields]];
  }
  switch (node.kind) {
    case 'literal':
    case 'name':
      return [];
    case 'select':
      return inAll([node.operand]);
    case 'index':
      return inAll([node.operand, node.index]);
    case 'logical':
      return inAll(node.terms);
    case 'conditional':
      return inAll([node.condition, node.ifTrue, node.ifFalse]);
    case 'list':
      return inAll(node.items.map(({ value }) => value));
    case 'map':
      return inAll(node.entries.flatMap(({ key, value }) => [key, value]));
    case 'struct':
      return inAll(node.fields.map(({ value }) => value));
    case 'has':
      return inAll([node.select]);
    case 'call':
      return inAll(node.target ? [node.target, ...node.args] : node.args);
    case 'loop': {
      const inside = node.condition ? [node.condition, node.body] : [node.body];
      return [...inAll([node.range]), ...inAll(inside, [...locals, ...node.variables])];
    }
  }
}

function pathOf(node: Node): Reference | undefined {
  if (node.kind === 'name') return [node.name];
  if (node.kind !== 'select') return undefined;
  const start = pathOf(node.operand);
  return start && [...start, node.field];
}

const UID_PATH = ['request', 'userInfo', 'uid'];

/** Whether a rule reads the UID, be it by way of a variable. Its expressions must compile. */
export async function readsUid(expressions: readonly Expression[]): Promise<boolean> {
  const { parse } = await import('./environment.js');
  const references = expressions.flatMap(({ source }) => referencesIn(parse(source)));
  const onTheWay = references.filter((path) => path.every((step, index) => step === UID_PATH[index]));
  const isInVariable = references.some((path) => path[0] === 'variables' && path.indexOf('uid', 2) > 0);
  return onTheWay.some((path) => path.length === UID_PATH.length || isInVariable);
}
