import { wellFormedJson } from '../../../machinery/codec/json-text.js';
import { parseJson } from '../../../machinery/codec/parse-json.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { isList, isRecord } from '../../../machinery/json.js';
import { applyJsonPatch } from '../../../machinery/patch/json-patch.js';
import type { AdmissionResponse } from './response.js';

export interface Patch {
  readonly operations: readonly unknown[];
  readonly applyTo: (target: unknown) => unknown;
}

/**
 * Undefined if there is nothing to apply. As in Go, only a text that is no list of objects makes a failed call. Any other
 * fault shows in `applyTo`, and so refuses the write whatever the failurePolicy.
 */
export function patchOf({ patch, patchType }: AdmissionResponse, maxObjectBytes: number): Patch | undefined {
  const operations = patch ? operationsIn(patch) : [];
  if (operations.length === 0) return undefined;
  if (patchType !== 'JSONPatch') throw new Error(`unsupported patch type ${JSON.stringify(patchType)}`);
  return {
    operations,
    applyTo(target) {
      // It refuses the numbers that JSON.parse has rounded.
      parseJson(patch);
      return applyJsonPatch(operations.map(withoutUnusedSource), target, maxObjectBytes);
    },
  };
}

function operationsIn(patch: string): unknown[] {
  try {
    const operations: unknown = JSON.parse(wellFormedJson(patch)) ?? [];
    if (isList(operations) && operations.every((each) => each === null || isRecord(each))) return operations;
    throw new Error('a JSON patch must be a list of objects');
  } catch (cause) {
    throw new Error(`received undecodable patch in webhook response: ${messageOf(cause)}`, { cause });
  }
}

/** Go looks at `from` only where it needs it. */
const withoutUnusedSource = (operation: unknown): unknown =>
  isRecord(operation) && operation.op !== 'move' && operation.op !== 'copy' ? { ...operation, from: null } : operation;
