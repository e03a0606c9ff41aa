import type { Node, NodeOf } from './tree.js';

type Macro = NodeOf<'loop'>['macro'];

/** By name and number of arguments: the macro, and how many of the arguments are its variables. */
const MACROS = new Map<string, readonly [Macro, number]>([
  ['all/2', ['all', 1]],
  ['all/3', ['all', 2]],
  ['exists/2', ['exists', 1]],
  ['exists/3', ['exists', 2]],
  ['exists_one/2', ['existsOne', 1]],
  ['exists_one/3', ['existsOne', 2]],
  ['existsOne/2', ['existsOne', 1]],
  ['existsOne/3', ['existsOne', 2]],
  ['filter/2', ['map', 1]],
  ['map/2', ['map', 1]],
  ['map/3', ['map', 1]],
  ['transformList/3', ['map', 2]],
  ['transformList/4', ['map', 2]],
  ['transformMap/3', ['transformMap', 2]],
  ['transformMap/4', ['transformMap', 2]],
  ['transformMapEntry/3', ['transformMapEntry', 2]],
  ['transformMapEntry/4', ['transformMapEntry', 2]],
  ['sortBy/2', ['sortBy', 1]],
  ['optMap/2', ['optMap', 1]],
  ['optFlatMap/2', ['optFlatMap', 1]],
]);

/** Undefined if the call is a function's. */
export function expandMacro(
  { name, target, args, offset }: NodeOf<'call'>,
  errorAt: (node: Node, problem: string) => Error,
): Node | undefined {
  const [first] = args;
  if (!first) return undefined;
  if (!target) {
    if (name !== 'has' || args.length > 1) return undefined;
    if (first.kind !== 'select' || first.isOptional) throw errorAt(first, 'invalid argument to has() macro');
    return { kind: 'has', offset, select: first };
  }
  const [macro, variableCount] = MACROS.get(`${name}/${args.length}`) ?? [];
  const [body, condition] = (name === 'filter' ? args.toReversed() : args.slice(variableCount)).toReversed();
  if (!macro || !body) return undefined;
  const variables = args.slice(0, variableCount).map((arg) => {
    if (arg.kind !== 'name') throw errorAt(arg, 'argument must be a simple name');
    return arg.name;
  });
  if (variables[0] === variables[1]) throw errorAt(first, `duplicate variable name: ${variables[0]}`);
  return { kind: 'loop', offset, macro, range: target, variables, condition, body };
}
