// What Kubernetes asks of the literals in an expression whose types fit.
import { absorbable, UnsupportedError } from '../errors.js';
import { CLAUSE, clauseProblem } from '../library/string-format.js';
import { Meter } from '../meter.js';
import { childrenOf, type Item, type Node, type NodeOf } from '../syntax/tree.js';
import { DYN } from '../values/value.js';
import type { Checked } from './check.js';
import { isDyn, isSameType } from './inference.js';
import { mismatchOf, type Problem } from './problem.js';

export function literalProblems(node: Node, checked: Checked, isInFormat = false): Problem[] {
  const isFormat = node.kind === 'call' && node.name === 'format';
  const problems = childrenOf(node).flatMap((child) => literalProblems(child, checked, isInFormat || isFormat));
  if (node.kind === 'call') return [...problems, ...(isFormat ? formatProblems : argumentProblems)(node, checked)];
  if (isInFormat) return problems;
  if (node.kind === 'list') return [...problems, ...mixedTypes(node.items, checked)];
  if (node.kind !== 'map') return problems;
  const keys = node.entries.map(({ key }) => ({ value: key, isOptional: false }));
  return [...problems, ...mixedTypes(keys, checked), ...mixedTypes(node.entries, checked)];
}

/** Even a `dyn` may stand only beside another. */
function mixedTypes(items: readonly Item[], checked: Checked): Problem[] {
  const typed = items.map(({ value, isOptional }) => {
    const type = checked.typeAt(value);
    return { offset: value.offset, type: isOptional ? (type.params[0] ?? DYN) : type };
  });
  const expected = typed[0]?.type ?? DYN;
  const other = typed.find(({ type }) => !isSameType(expected, type));
  return other ? [{ offset: other.offset, message: mismatchOf(expected, other.type) }] : [];
}

function argumentProblems(node: NodeOf<'call'>, checked: Checked): Problem[] {
  const [arg] = node.args;
  if (arg?.kind !== 'literal' || !['duration', 'timestamp', 'matches'].includes(node.name)) return [];
  try {
    checked.callAt(node).fitting[0]?.call(node.name === 'matches' ? ['', arg.value] : [arg.value], new Meter());
    return [];
  } catch (error) {
    const { message } = error instanceof UnsupportedError ? error : absorbable(error);
    return [{ offset: arg.offset, message: `invalid ${node.name} argument: ${message}` }];
  }
}

function formatProblems({ target, args: [list], offset }: NodeOf<'call'>, checked: Checked): Problem[] {
  if (target?.kind !== 'literal' || typeof target.value !== 'string' || list?.kind !== 'list') return [];
  const clauses = [...target.value.matchAll(CLAUSE)].filter(([clause]) => clause !== '%%');
  for (const [index, [, digits, verb = '']] of clauses.entries()) {
    const arg = list.items[index]?.value;
    if (!arg) return [{ offset, message: `index ${index} out of range` }];
    for (const part of verb === 's' ? partsOf(arg) : [arg]) {
      const type = checked.typeAt(part);
      const message = clauseProblem(verb, digits, isDyn(type) ? undefined : type);
      if (message !== undefined) return [{ offset: part.offset, message }];
    }
  }
  if (list.items.length === clauses.length) return [];
  const counts = `expected ${clauses.length}, got ${list.items.length}`;
  return [{ offset, message: `too many arguments supplied to string.format (${counts})` }];
}

const partsOf = (node: Node): Node[] =>
  node.kind === 'list' || node.kind === 'map' ? childrenOf(node).flatMap(partsOf) : [node];
