import { Malformed, refusingMalformed } from '../../../../machinery/codec/document.js';
import { isList, isRecord } from '../../../../machinery/json.js';
import { overlay } from '../../../../machinery/managed-fields/overlay.js';
import { patchUnlessTestFails } from '../../../../machinery/patch/json-patch.js';
import type { Edit } from '../../matching/shown-object.js';
import type { Mutation } from './spec.js';

/** The edit that the value of a mutation's expression stands for. It throws Malformed if it cannot be made. */
export const editFor =
  ({ patchType }: Mutation, value: unknown, maxObjectBytes: number): Edit['apply'] =>
  (shown, codec) => {
    if (patchType === 'JSONPatch') {
      if (!isList(value)) throw new Malformed('type mismatch: JSONPatchType.expression should evaluate to array');
      return prefixing('JSON Patch', () => patchUnlessTestFails(value, shown, maxObjectBytes));
    }
    if (!isRecord(value)) throw new Malformed('unsupported return type from ApplyConfiguration expression');
    return prefixing('error applying patch', () => overlay(codec, shown, value));
  };

const prefixing = (step: string, work: () => unknown): unknown =>
  refusingMalformed(work, (why) => new Malformed(`${step}: ${why}`));
