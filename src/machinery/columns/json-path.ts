// The JSONPath of printer columns, in Kubernetes' dialect: fields, wildcards, `..`, slices, unions and filters.
import { isList, isRecord, ownValue } from '../json.js';

/** From the values that a path has reached, to those that it reaches next. */
type Step = (values: readonly unknown[]) => readonly unknown[];

/** The text is no JSONPath, or the value does not have the shape that the path expects. */
class Mismatch extends Error {}

function mismatch(): never {
  throw new Mismatch();
}

function unlessMismatch<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Mismatch) return undefined;
    throw error;
  }
}

/** Undefined if the text is no JSONPath. The function gives the first value that the path finds, if any. */
export function compileJsonPath(text: string): ((value: unknown) => unknown) | undefined {
  const find = unlessMismatch(() => compile(text));
  return find && ((value) => unlessMismatch(() => find([value]))?.[0]);
}

const NAME = /(?:\\.|[^\s.,[\]$@{}\\])/su.source;
const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/su.source;
const token = (source: string) => new RegExp(`^(?:${source})`, 'su');

/** The first that matches wins. Each is given its pattern's group. */
const SYNTAX: readonly (readonly [RegExp, (text: string) => Step])[] = [
  [token('([ @$])'), () => (values) => values],
  [token(`\\[\\?\\(((?:${QUOTED}|[^)"'\\n])*)\\)\\]`), filter],
  [token(`\\.\\.(?!\\.\\.)((?:(?=[\\p{L}\\p{N}_])${NAME}+)?)`), descendants],
  [token(`\\.(?!\\.)(${NAME}*)`), field],
  [token('\\[([^\\]\\n]*)\\]'), subscript],
  [token(`(${QUOTED})`), (text) => literal(unquote(text))],
  [token('([-+\\d][\\d.]*)'), (text) => literal(Number.isNaN(Number(text)) ? mismatch() : Number(text))],
  // Any other word passes for syntax, and then finds nothing.
  [token(`([\\p{L}_]${NAME}*)`), (word) => (word === 'true' || word === 'false' ? literal(word === 'true') : mismatch)],
  // Kubernetes puts the path between braces, and shows what the first pair finds.
  [token('(\\}(?:[^{]|\\{[^}]*\\})*(?:\\{[^}]*)?)$'), () => (values) => values],
];

function compile(text: string): Step {
  const steps: Step[] = [];
  for (let rest = text; rest !== '';) {
    const [pattern, stepFor] = SYNTAX.find(([each]) => each.test(rest)) ?? mismatch();
    const [whole = '', group = ''] = pattern.exec(rest) ?? [];
    steps.push(stepFor(group));
    rest = rest.slice(whole.length);
  }
  return (values) => steps.reduce((reached, step) => step(reached), values);
}

const literal =
  (value: unknown): Step =>
  (values) =>
    values.map(() => value);

const unquote = (text: string): string =>
  text.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|.)/gs, (escape, code: string) => {
    if (code.length > 1) return String.fromCharCode(parseInt(code.slice(1), 16));
    return code === text[0] || code === '\\' ? code : ({ n: '\n', t: '\t', r: '\r' }[code] ?? mismatch());
  });

const childrenOf = (value: unknown): unknown[] => (isList(value) ? value : isRecord(value) ? Object.values(value) : []);

function field(written: string): Step {
  if (written === '*') return (values) => values.flatMap(childrenOf);
  const name = written.replaceAll('\\', '');
  return (values) =>
    values.map((value) => (isRecord(value) ? ownValue(value, name) : undefined)).filter((each) => each !== undefined);
}

function descendants(name: string): Step {
  const withInner = (value: unknown): unknown[] =>
    childrenOf(value).length > 0 ? [value, ...childrenOf(value).flatMap(withInner)] : [];
  const then = name === '' ? compile('') : field(name);
  return (values) => then(values.flatMap(withInner));
}

function subscript(text: string): Step {
  if (text.includes(',')) {
    const members = text.split(',').map((member) => subscript(member.trim()));
    return (values) => members.flatMap((member) => member(values));
  }
  // The key is read as a path, so a dot in it must be escaped here too.
  if (/^'[^']*'$/.test(text)) return compile(`.${text.slice(1, -1)}`);
  const [, from, to, step] = /^(-?\d+|)(?::(-?\d+|))?(?::(-?\d+|))?$/.exec(text === '*' ? ':' : text) ?? mismatch();
  const [first, stride] = [Number(from), step ? Number(step) : 1];

  function slice(list: unknown): unknown[] {
    if (list === null) return [];
    if (!isList(list)) mismatch();
    const resolve = (index: number) => (index < 0 ? index + list.length : index);
    const start = resolve(first);
    const end = to === undefined ? start + 1 : to === '' ? list.length : resolve(Number(to));
    if (start === end) return [];
    if (start < 0 || start > end || end > list.length || stride < 1) mismatch();
    return list.slice(start, end).filter((_, index) => index % stride === 0);
  }
  return (values) => values.flatMap(slice);
}

const COMPARISONS: Readonly<Record<string, (order: number) => boolean>> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function filter(text: string): Step {
  const [, left = text, operator, right = ''] = /^([^!<>=]+)([!<>=]+)(.+)$/s.exec(text) ?? [];
  const [findLeft, findRight] = [compile(left), compile(right)];
  const only = (values: readonly unknown[]) => (values.length > 1 ? mismatch() : values[0]);

  function passes(item: unknown): boolean {
    if (operator === undefined) return findLeft([item]).length > 0;
    const a = only(findLeft([item]));
    const b = a === undefined ? undefined : only(findRight([item]));
    if (b === undefined) return false;
    if (typeof a === 'boolean' && operator !== '==' && operator !== '!=') mismatch();
    return (ownValue(COMPARISONS, operator) ?? mismatch())(compare(a, b));
  }
  return (values) => values.flatMap((list) => (isList(list) ? list.filter(passes) : mismatch()));
}

/** Only scalars of one type can be compared. */
function compare(a: unknown, b: unknown): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  return typeof a === 'string' && typeof b === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : mismatch();
}
