import { Malformed, refusingMalformed } from '../../machinery/codec/malformed.js';
import { fieldError, invalid } from '../../machinery/errors/field-errors.js';
import { badRequest } from '../../machinery/errors/status.js';
import { isRecord } from '../../machinery/json.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import { applyMergePatch } from '../../machinery/patch/merge-patch.js';
import { byContentType, parseJsonBody } from '../request/body-formats.js';
import { readBody } from '../request/body.js';
import { settleComplaints, writeOptions } from '../request/write-options.js';
import { prepareReply } from '../response/reply.js';
import { offered, type VerbHandler } from './resource-request.js';

/** Checks a patch's own form, throwing Malformed, and returns the function that applies it. */
type PatchType = (patch: unknown) => (live: VersionedObject) => unknown;

const mergePatch: PatchType = (patch) => {
  if (!isRecord(patch)) throw new Malformed('a merge patch must be an object');
  return (live) => applyMergePatch(live, structuredClone(patch));
};

export const PATCH_TYPES: ReadonlyMap<string, PatchType> = new Map([['application/merge-patch+json', mergePatch]]);

export const handlePatch: VerbHandler = async (request) => {
  const { exchange, info, call } = request;
  const update = offered(request.verbs.update);
  const patchType = byContentType(exchange, PATCH_TYPES);
  const reply = prepareReply(request, 'object');
  const misplaced = info.query.has('force')
    ? [fieldError.forbidden('force', 'may not be specified for non-apply patch')]
    : [];
  const options = writeOptions(exchange, 'PatchOptions', misplaced);

  const body = await readBody(exchange);
  const undecodable = (why: string) => badRequest(`error decoding patch: ${why}`);
  const { value, duplicates } = refusingMalformed(() => parseJsonBody(body), undecodable);
  const applyTo = refusingMalformed(() => patchType(value), undecodable);

  const unfit = (why: string) => invalid(call.codec.kind, call.name, [fieldError.invalid('patch', value, why)]);
  function patch(live: VersionedObject): VersionedObject {
    const { object, unknownFields } = refusingMalformed(() => call.codec.decode(applyTo(live)), unfit);
    settleComplaints(exchange, call, [...duplicates, ...unknownFields], unfit);
    return object;
  }
  const { item } = await update(call, { kind: 'patch', patch }, options);
  await reply.object(200, item);
};
