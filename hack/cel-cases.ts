// Runs a file of CEL cases: node --import tsx hack/cel-cases.ts FILE
// The file is {"cases": [{"expr", "value"?, "error"?}]}. `value` is the result as a CEL expression, and `error` says
// that the case must fail. With neither, it must only succeed. One that need not fail must pass the type checker too.
import { readFileSync } from 'node:fs';
import { CelError, CelList, CelMap, createEnvironment, equals, Meter, typeOf, type Value } from '../src/cel/index.js';
import { messageOf } from '../src/machinery/errors/message-of.js';
import { isList, valueAt } from '../src/machinery/json.js';

interface Case {
  readonly expr: string;
  readonly value: string | undefined;
  readonly mustFail: boolean;
}

function readCases(path: string): Case[] {
  const cases = valueAt(JSON.parse(readFileSync(path, 'utf8')), ['cases']);
  if (!isList(cases)) throw new Error(`${path} has no list of cases`);
  return cases.map((each, index) => {
    const [expr, value, error] = ['expr', 'value', 'error'].map((field) => valueAt(each, [field]));
    if (typeof expr !== 'string') throw new Error(`case ${index} has no expr`);
    return { expr, value: typeof value === 'string' ? value : undefined, mustFail: Boolean(error) };
  });
}

const { check, compile } = createEnvironment();
const evaluate = (source: string): Value => compile(source)({}, new Meter());

/** Stricter than CEL's `==`, for which 1, 1u and 1.0 are the same. */
function isSame(a: Value, b: Value): boolean {
  if (typeOf(a) !== typeOf(b)) return false;
  if (typeof a === 'number') return Object.is(a, b);
  if (a instanceof CelList && b instanceof CelList) {
    return a.size === b.size && a.toArray().every((item, at) => isSame(item, b.at(at)));
  }
  if (!(a instanceof CelMap && b instanceof CelMap)) return equals(a, b, new Meter()) === true;
  return a.size === b.size && a.entries().every(([k, v]) => b.entries().some(([l, w]) => isSame(k, l) && isSame(v, w)));
}

function judge({ expr, value, mustFail }: Case): { outcome: 'right' | 'wrong' | 'error'; why?: string } {
  try {
    const result = mustFail ? evaluate(expr) : check(expr, new Map()).compile()({}, new Meter());
    if (mustFail) return { outcome: 'wrong', why: 'it should fail' };
    if (value === undefined || isSame(result, evaluate(value))) return { outcome: 'right' };
    return { outcome: 'wrong', why: `it should be ${value}` };
  } catch (error) {
    // A case that must fail does not hold by a gap in the implementation.
    return mustFail && error instanceof CelError ? { outcome: 'right' } : { outcome: 'error', why: messageOf(error) };
  }
}

const [path] = process.argv.slice(2);
if (!path) throw new Error('usage: node --import tsx hack/cel-cases.ts FILE');

const counts = { right: 0, wrong: 0, error: 0 };
for (const each of readCases(path)) {
  const { outcome, why } = judge(each);
  counts[outcome]++;
  if (why) console.log(`${outcome}: ${each.expr}: ${why}`);
}
console.log(`${counts.right} right, ${counts.wrong} with a wrong value, ${counts.error} with an error`);
process.exitCode = counts.wrong + counts.error > 0 ? 1 : 0;
