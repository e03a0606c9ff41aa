import assert from 'node:assert';
import { Malformed } from '../../src/machinery/codec/document.js';
import { StatusError } from '../../src/machinery/errors/status.js';
import { jsonEqual } from '../../src/machinery/json.js';

/** How a parser of requests says that the client is to blame. */
export const isClientError = (error) =>
  error instanceof Malformed || (error instanceof StatusError && error.code < 500);

/** An assignment to `__proto__` shows as a prototype that JSON cannot have. */
export function assertPlainJson(value) {
  if (typeof value === 'number') assert(Number.isFinite(value), `${value} is no JSON number`);
  if (typeof value !== 'object' || value === null) return;
  assert([Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value)), 'a prototype was replaced');
  Object.values(value).forEach(assertPlainJson);
}

export const assertSameJson = (actual, expected, what) => assert(jsonEqual(actual, expected), what);

/** For a step that has no right to refuse, such as reading back what was just written. */
export function mustAccept(what, work) {
  try {
    return work();
  } catch (cause) {
    throw new assert.AssertionError({ message: `${what} was refused: ${cause.stack}` });
  }
}

const SHARED = [
  Object,
  Object.prototype,
  Object.prototype.toString,
  Array.prototype,
  String.prototype,
  Function.prototype,
];
const countShared = () => SHARED.reduce((sum, each) => sum + Reflect.ownKeys(each).length, 0);

/** Gives `read` or `refused`, and throws for any other outcome. */
export async function judge({ run, isRefusal = isClientError }, input) {
  const before = countShared();
  let outcome = 'read';
  try {
    if ((await run(input)) === false) outcome = 'refused';
  } catch (error) {
    if (error instanceof assert.AssertionError || !isRefusal(error)) throw error;
    outcome = 'refused';
  }
  assert.equal(countShared(), before, 'a built-in object was polluted');
  return outcome;
}
