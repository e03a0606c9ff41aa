import { Malformed, MAX_STRICT_ERRORS, refusingMalformed } from '../codec/document.js';
import { quote } from '../errors/field-errors.js';
import { tooLarge } from '../errors/status.js';
import { cloneJson, isList, isRecord, jsonEqual } from '../json.js';
import { DEFAULT_MAX_OBJECT_BYTES } from '../object-size.js';
import { unprocessable } from './budget.js';
import { JsonDocument } from './json-document.js';

/** The operations in a JSON patch, as in Kubernetes. */
const MAX_OPERATIONS = 10_000;

const MEMBERS = new Set(['op', 'path', 'from', 'value']);

/** A missing field is no decoding error in Kubernetes: the operation fails when it is applied. */
interface Operation {
  readonly op: string;
  readonly path: string | undefined;
  readonly from: string | undefined;
  readonly value: unknown;
}

/**
 * RFC 6902, as Kubernetes reads it. Throws Malformed for a patch of the wrong form. The function that it returns
 * takes over its target, and gives a result that shares nothing with the patch.
 */
export function parseJsonPatch(
  patch: unknown,
  maxObjectBytes = DEFAULT_MAX_OBJECT_BYTES,
): (target: unknown) => unknown {
  const operations = parseOperations(patch);
  return (target) => refusingMalformed(() => performAll(operations, target, maxObjectBytes), unprocessable);
}

/** A webhook's patch, which takes over its target. Throws Malformed, since the client is not to blame. */
export const applyJsonPatch = (patch: unknown, target: unknown, maxObjectBytes: number): unknown =>
  performAll(parseOperations(patch), target, maxObjectBytes);

/** A mutating policy's patch, which takes over its target. Undefined if a `test` fails. Throws Malformed for any other failure. */
export function patchUnlessTestFails(patch: unknown, target: unknown, maxObjectBytes: number): unknown {
  try {
    return performAll(parseOperations(patch).map(withNullUnmatched), target, maxObjectBytes);
  } catch (error) {
    if (error instanceof Malformed && error.cause instanceof FailedTest) return undefined;
    throw error;
  }
}

class FailedTest extends Malformed {}

/** In Kubernetes, a policy's test for null fails even on a missing key, where a client's holds. No JSON equals undefined. */
const withNullUnmatched = (operation: Operation): Operation =>
  operation.op === 'test' && operation.value === null ? { ...operation, value: undefined } : operation;

function parseOperations(patch: unknown): Operation[] {
  const listed = patch ?? [];
  if (!isList(listed)) throw new Malformed('a JSON patch must be a list of operations');
  if (listed.length > MAX_OPERATIONS) {
    throw tooLarge(`The allowed maximum operations in a JSON patch is ${MAX_OPERATIONS}, got ${listed.length}`);
  }
  return listed.map(parseOperation);
}

function performAll(operations: readonly Operation[], target: unknown, maxObjectBytes: number): unknown {
  const document = new JsonDocument(target, maxObjectBytes);
  operations.forEach((operation, index) => {
    refusingMalformed(
      () => perform(document, operation),
      (why, cause) => new Malformed(`operation ${index} (${describe(operation)}): ${why}`, { cause }),
    );
  });
  return document.result();
}

/** For `fieldValidation`: what a JSON patch's operations hold besides their members. Other patches are not lists. */
export const unknownOperationMembers = (patch: unknown): string[] =>
  (isList(patch) ? patch : [])
    .flatMap((operation, index) =>
      Object.keys(isRecord(operation) ? operation : {}).flatMap((key) => (MEMBERS.has(key) ? [] : `[${index}].${key}`)),
    )
    .slice(0, MAX_STRICT_ERRORS)
    .map((path) => `json patch unknown field ${quote(path)}`);

function parseOperation(listed: unknown, index: number): Operation {
  const fields = listed ?? {};
  if (!isRecord(fields)) throw new Malformed(`operation ${index} must be an object`);
  const text = (name: string): string | undefined => {
    const value = fields[name] ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    throw new Malformed(`operation ${index}: "${name}" must be a string`);
  };
  return { op: text('op') ?? '', path: text('path'), from: text('from'), value: fields.value ?? null };
}

const describe = ({ op, path = '' }: Operation): string => `${quote(op)} at ${quote(path)}`;

function perform(document: JsonDocument, operation: Operation): void {
  const pointer = (name: 'path' | 'from'): string => {
    const given = operation[name];
    if (given === undefined) throw new Malformed(`"${name}" is missing`);
    return given;
  };
  switch (operation.op) {
    case 'add':
      document.add(pointer('path'), cloneJson(operation.value));
      return;
    case 'replace':
      document.replace(pointer('path'), cloneJson(operation.value));
      return;
    case 'remove':
      document.remove(pointer('path'));
      return;
    case 'move':
      document.add(pointer('path'), document.remove(pointer('from')));
      return;
    case 'copy':
      document.add(pointer('path'), document.copyOf(pointer('from')));
      return;
    case 'test':
      if (!jsonEqual(operation.value, document.get(pointer('path')))) throw new FailedTest('the value differs');
      return;
    default:
      throw new Malformed('"op" must be add, remove, replace, move, copy or test');
  }
}
