// Checks of a file's content against a strict shape. As in Go, null is the same as absent, and an unknown field is an error.
import { quote } from '../../machinery/errors/field-errors.js';
import { isList, isRecord, valueAt } from '../../machinery/json.js';

/** What is wrong with a value, each problem with its path. */
export type Check = (value: unknown, path: string) => string[];

export const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;
export const problem = (path: string, why: string): string[] => [path ? `${path}: ${why}` : why];
export const inside = (path: string, key: string): string => (path ? `${path}.${key}` : key);

export const anything: Check = () => [];

export const ofType =
  <T>(is: (value: unknown) => value is T, type: string, check: (value: T, path: string) => string[]): Check =>
  (value, path) => {
    if (isAbsent(value)) return [];
    return is(value) ? check(value, path) : problem(path, `must be ${type}, and is ${quote(value)}`);
  };

export const text = (problemsOf: (value: string) => string[] = () => []): Check =>
  ofType(
    (value) => typeof value === 'string',
    'a string',
    (value, path) => problemsOf(value).flatMap((why) => problem(path, why)),
  );

export const oneOf = (...allowed: string[]): Check =>
  text((value) => (allowed.includes(value) ? [] : [`${quote(value)} is not one of ${allowed.map(quote).join(', ')}`]));

export const integer = (min: number, max: number): Check =>
  ofType(
    (value): value is number => typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max,
    `a whole number from ${min} to ${max}`,
    anything,
  );

export const listOf = (item: Check, problemsOf: (items: unknown[]) => string[] = () => []): Check =>
  ofType(isList, 'a list', (items, path) => {
    const problems = items.flatMap((each, index) =>
      isAbsent(each) ? problem(`${path}[${index}]`, 'is empty') : item(each, `${path}[${index}]`),
    );
    return problems.length > 0 ? problems : problemsOf(items).flatMap((why) => problem(path, why));
  });

export const mapOf = (key: Check, item: Check): Check =>
  ofType(isRecord, 'a map', (map, path) =>
    Object.entries(map).flatMap(([name, each]) => [...key(name, path), ...item(each, inside(path, name))]),
  );

/** `problemsOf` is about the fields together, and is asked only if each is sound. */
export const fields = (
  known: Readonly<Record<string, Check>>,
  problemsOf: (record: Record<string, unknown>) => string[] = () => [],
): Check =>
  ofType(isRecord, 'a map', (record, path) => {
    const unknown = Object.keys(record).filter((key) => !Object.hasOwn(known, key));
    const problems = [
      ...unknown.map((key) => `unknown field ${quote(inside(path, key))}`),
      ...Object.entries(known).flatMap(([key, check]) => check(record[key], inside(path, key))),
    ];
    return problems.length > 0 ? problems : problemsOf(record).flatMap((why) => problem(path, why));
  });

export const required =
  (check: Check): Check =>
  (value, path) =>
    isAbsent(value) || value === '' || (isList(value) && value.length === 0)
      ? problem(path, 'is required')
      : check(value, path);

export const forbidden =
  (why: string): Check =>
  (value, path) =>
    isAbsent(value) ? [] : problem(path, why);

/** For `listOf`: no two items, or no two items' `key`, are the same. */
export const distinct =
  (...key: string[]) =>
  (items: unknown[]): string[] => {
    const values = items.map((item) => valueAt(item, key));
    const repeated = values.find((value, index) => values.indexOf(value) !== index);
    return repeated === undefined ? [] : [`${quote(repeated)} is there twice`];
  };

/** Enough to mend a file in one go, and short enough to read. */
const MAX_NAMED_PROBLEMS = 10;

export function assertSound(check: Check, value: unknown): void {
  const problems = check(value, '');
  if (problems.length > 0) throw new Error(problems.slice(0, MAX_NAMED_PROBLEMS).join('; '));
}
