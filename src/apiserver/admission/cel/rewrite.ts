// The library can neither be metered nor have its functions replaced, and it lacks some of Kubernetes' macros. So a parsed
// expression is written out again as CEL that has all three. Names that start with `_` are those of environment.ts.
import type { ASTNode } from '@marcbachmann/cel-js';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);
const NAMESPACES = new Set(['sets', 'strings']);
/** These take expressions or are cheap whatever the size of their operands. */
const UNMETERED = new Set(['bind', 'or', 'orValue', 'hasValue', 'value', 'of', 'none', 'dyn', 'type']);
/** The library's `matches` backtracks, and its case changes reach beyond ASCII. */
const REPLACED = new Set(['matches', 'lowerAscii', 'upperAscii']);

export function rewrite(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return literal(node.args, node.input.slice(node.start, node.end));
    case 'id':
      return node.args;
    case '.':
    case '.?':
      if (node.args[0].args === 'authorizer' && node.args[1] === 'requestResource') return '_requestResource';
      return `${rewrite(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${rewrite(node.args[0])}${node.op.slice(0, -1)}${rewrite(node.args[1])}]`;
    case 'list':
      return `[${node.args.map(rewrite).join(', ')}]`;
    case 'map':
      return `{${node.args.map(([key, value]) => `${rewrite(key)}: ${rewrite(value)}`).join(', ')}}`;
    case '?:':
      return `(${rewrite(node.args[0])} ? dyn(${rewrite(node.args[1])}) : dyn(${rewrite(node.args[2])}))`;
    case '!_':
    case '-_':
      return `(${node.op.charAt(0)}${rewrite(node.args)})`;
    case '&&':
    case '||':
      return `(${rewrite(node.args[0])} ${node.op} ${rewrite(node.args[1])})`;
    case 'call':
      return call(...node.args);
    case 'rcall':
      return method(...node.args);
    default:
      return `(${metered(node.args[0])} ${node.op} ${metered(node.args[1])})`;
  }
}

const literal = (value: unknown, source: string): string => (typeof value === 'bigint' ? String(value) : source);

const metered = (node: ASTNode): string => `_meter.read(${rewrite(node)})`;

function operandFor(name: string): (node: ASTNode) => string {
  if (name === 'size') return (node) => `_meter.count(${rewrite(node)})`;
  return UNMETERED.has(name) ? rewrite : metered;
}

const nameFor = (name: string): string => (REPLACED.has(name) ? `_${name}` : name);

function call(name: string, args: ASTNode[]): string {
  const [first] = args;
  // The library's `has` takes only plain paths, and not `has(list[0].field)`.
  if (name === 'has' && first?.op === '.') return `dyn(${rewrite(first.args[0])}).?${first.args[1]}.hasValue()`;
  return `${nameFor(name)}(${args.map(operandFor(name)).join(', ')})`;
}

function method(name: string, receiver: ASTNode, args: ASTNode[]): string {
  if (receiver.op === 'id' && NAMESPACES.has(receiver.args)) return call(`_${receiver.args}_${name}`, args);
  const expanded = macro(name === 'existsOne' ? 'exists_one' : name, receiver, args);
  if (expanded !== undefined) return expanded;
  const operand = operandFor(name);
  return `${operand(receiver)}.${nameFor(name)}(${args.map(operand).join(', ')})`;
}

function macro(name: string, receiver: ASTNode, args: ASTNode[]): string | undefined {
  if (name === 'optMap' || name === 'optFlatMap') {
    const [variable, body] = args.map(rewrite);
    const result = name === 'optMap' ? `optional.of(${body})` : body;
    const present = `dyn(cel.bind(${variable}, _optional.value(), ${result}))`;
    return `cel.bind(_optional, ${rewrite(receiver)}, _optional.hasValue() ? ${present} : dyn(optional.none()))`;
  }
  if (!LOOPS.has(name) && name !== 'transformList') return undefined;
  const range = `_meter.loop(${rewrite(receiver)})`;
  const parts = args.map(rewrite);
  if (name === 'map' || (name !== 'transformList' && args.length === 2)) return `${range}.${name}(${parts.join(', ')})`;
  const [key, value, ...bodies] = parts;
  const bound = bodies.map((body) => `cel.bind(${key}, _entry[0], cel.bind(${value}, _entry[1], ${body}))`);
  return `_entries(${range}).${name === 'transformList' ? 'map' : name}(_entry, ${bound.join(', ')})`;
}
