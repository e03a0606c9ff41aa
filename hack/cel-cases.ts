// Runs a file of CEL cases: node --import tsx hack/cel-cases.ts FILE
// The file is {"cases": [{"expr", "value"?, "error"?}]}. `value` is the result as a CEL expression, and `error` says
// that the case must fail. With neither, it must only succeed.
import { readFileSync } from 'node:fs';
import { CelError, CelList, CelMap, createEnvironment, equals, Meter, typeOf } from '../src/cel/index.js';

const [path] = process.argv.slice(2);
if (!path) throw new Error('usage: node --import tsx hack/cel-cases.ts FILE');

const { compile } = createEnvironment({ variables: [] });
const evaluate = (source) => compile(source)({}, new Meter());

/** Stricter than CEL's `==`, for which 1, 1u and 1.0 are the same. */
function isSame(a, b) {
  if (typeOf(a) !== typeOf(b)) return false;
  if (typeof a === 'number') return Object.is(a, b);
  if (a instanceof CelList) return a.size === b.size && a.toArray().every((item, at) => isSame(item, b.at(at)));
  if (!(a instanceof CelMap)) return equals(a, b, new Meter()) === true;
  return a.size === b.size && a.entries().every(([k, v]) => b.entries().some(([l, w]) => isSame(k, l) && isSame(v, w)));
}

function judge({ expr, value, error: mustFail }) {
  try {
    const result = evaluate(expr);
    if (mustFail) return { outcome: 'wrong', why: 'it should fail' };
    if (value === undefined || isSame(result, evaluate(value))) return { outcome: 'right' };
    return { outcome: 'wrong', why: `it should be ${value}` };
  } catch (error) {
    // A case that must fail does not hold by a gap in the implementation.
    return mustFail && error instanceof CelError ? { outcome: 'right' } : { outcome: 'error', why: error.message };
  }
}

const counts = { right: 0, wrong: 0, error: 0 };
for (const each of JSON.parse(readFileSync(path, 'utf8')).cases) {
  const { outcome, why } = judge(each);
  counts[outcome]++;
  if (why) console.log(`${outcome}: ${each.expr}: ${why}`);
}
console.log(`${counts.right} right, ${counts.wrong} with a wrong value, ${counts.error} with an error`);
process.exitCode = counts.wrong + counts.error > 0 ? 1 : 0;
