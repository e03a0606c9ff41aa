import assert from 'node:assert';
import { parseJson } from '../../../src/machinery/codec/parse-json.js';
import { ConversionRefused } from '../../../src/machinery/errors/field-errors.js';
import { cloneJson, isRecord } from '../../../src/machinery/json.js';
import { serverSideApply } from '../../../src/machinery/managed-fields/apply.js';
import { readConfiguration } from '../../../src/machinery/managed-fields/configuration.js';
import { decodeManagedFields, encodeManagedFields } from '../../../src/machinery/managed-fields/entries.js';
import { diffJson } from '../../../src/machinery/patch/json-diff.js';
import { parseJsonPatch } from '../../../src/machinery/patch/json-patch.js';
import { applyMergePatch } from '../../../src/machinery/patch/merge-patch.js';
import { parseStrategicPatch } from '../../../src/machinery/patch/strategic/strategic-patch.js';
import { atOnce } from '../../../src/machinery/steps.js';
import { maybeMutateJson, mutateJson } from '../mutate.js';
import { assertPlainJson, assertSameJson, isClientError, mustAccept } from '../oracle.js';
import {
  JSON_PATCH,
  MANAGED_FIELDS,
  OBJECT_HINTS,
  SHELF,
  shelfCodec,
  shelfCodecs,
  STORED_SHELF,
  STRATEGIC_PATCH,
  TIME,
} from '../samples.js';

const read = (text) => parseJson(text).value;

const patchesLike = (valid) => (dice) => ({
  live: maybeMutateJson(dice, SHELF),
  patch: mutateJson(dice, valid, OBJECT_HINTS),
});

export const jsonPatch = {
  generate: patchesLike(JSON_PATCH),
  run({ live, patch }) {
    const patched = parseJsonPatch(read(patch))(read(live));
    assertPlainJson(patched);
    if (!isRecord(patched)) return;
    const applyDiff = parseJsonPatch(diffJson(read(live), patched));
    const again = mustAccept('the difference', () => applyDiff(read(live)));
    assertSameJson(again, patched, 'the difference gives another result');
  },
};

export const mergePatch = {
  generate: patchesLike(STRATEGIC_PATCH),
  run({ live, patch }) {
    const target = read(live);
    const patched = applyMergePatch(target, read(patch));
    assertPlainJson(patched);
    assertSameJson(target, read(live), 'the target was changed');
    assertSameJson(applyMergePatch(patched, read(patch)), patched, 'the patch changes its own result');
  },
};

export const strategicPatch = {
  generate: patchesLike(STRATEGIC_PATCH),
  run({ live, patch }) {
    const patched = parseStrategicPatch(read(patch), shelfCodec.root)(shelfCodec.decode(read(live)).object);
    assertPlainJson(patched);
    shelfCodec.decode(patched);
  },
};

/** Decoding checks the types of the entries before anything reads their fields. */
const shelfWith = (managedFields) =>
  shelfCodec.decode(cloneJson({ ...STORED_SHELF, metadata: { ...STORED_SHELF.metadata, managedFields } })).object;

export const managedFields = {
  generate: (dice) => mutateJson(dice, MANAGED_FIELDS, OBJECT_HINTS),
  run(text) {
    const owners = decodeManagedFields(shelfWith(read(text)).metadata.managedFields);
    if (owners === undefined) return false;
    const entries = encodeManagedFields(owners);
    assertPlainJson(entries);
    const again = decodeManagedFields(entries);
    assert(again, 'the entries as written back are malformed');
    assertSameJson(encodeManagedFields(again), entries, 'the entries read back as others');
  },
};

export const apply = {
  weight: 2,
  generate: (dice) => ({
    entries: maybeMutateJson(dice, MANAGED_FIELDS, OBJECT_HINTS),
    configuration: maybeMutateJson(dice, {
      ...SHELF,
      spec: Object.fromEntries(dice.some(Object.entries(SHELF.spec), 0.6)),
    }),
    manager: dice.pick(['ann', 'bob', 'kubectl']),
    force: dice.chance(0.7),
  }),
  run({ entries, configuration, manager, force }) {
    const write = { codec: shelfCodec, codecs: shelfCodecs, subresource: '', manager, time: TIME };
    const request = { configuration: atOnce(readConfiguration(shelfCodec, read(configuration))), force };
    const applied = atOnce(serverSideApply(write, shelfWith(read(entries)), request));
    assertPlainJson(applied);
    assert(decodeManagedFields(applied.metadata.managedFields), 'the new entries are malformed');
  },
  isRefusal: (error) => isClientError(error) || error instanceof ConversionRefused,
};
