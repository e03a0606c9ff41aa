import { expect } from 'chai';
import fc from 'fast-check';
import { Malformed } from '../../src/machinery/codec/document.js';
import { VersionCodec } from '../../src/machinery/codec/version-codec.js';
import { StatusError } from '../../src/machinery/errors/status.js';
import { serverSideApply } from '../../src/machinery/managed-fields/apply.js';
import { readConfiguration } from '../../src/machinery/managed-fields/configuration.js';
import { convertPartial } from '../../src/machinery/managed-fields/convert-partial.js';
import { trackUpdate } from '../../src/machinery/managed-fields/update.js';
import { atOnce } from '../../src/machinery/steps.js';
import { versionedObjects } from '../../src/testing';
import { kinds } from '../fixtures/apis/generated/index.js';

const RUNS = { seed: 20_260_101, numRuns: 100 };
const codecs = kinds.Shelf.versions.map((version) => new VersionCodec(kinds.Shelf, version));
const [v1] = codecs;
const writeBy = (manager, codec = v1) => ({ codec, codecs, manager, subresource: '', time: '2030-01-01T00:00:00Z' });

function apply(write, live, data, force = true) {
  const configuration = atOnce(readConfiguration(write.codec, data));
  const steps = serverSideApply(
    write,
    live &&
      convertPartial(
        live,
        codecs.find(({ version }) => version.apiVersion === live.apiVersion),
        write.codec,
      ),
    { configuration, force },
  );
  return atOnce(steps);
}

/** Valid shelves, as they come out of a JSON parser. */
const shelves = ({ version }) =>
  versionedObjects(kinds.Shelf, version).map(({ apiVersion, kind, metadata: { labels }, spec }) =>
    JSON.parse(JSON.stringify({ apiVersion, kind, metadata: { name: 's', labels }, spec })),
  );

const oddKey = fc.constantFrom(
  '__proto__',
  'constructor',
  'prototype',
  'polluted',
  '.',
  'f:spec',
  'f:__proto__',
  'k:{',
  'k:{"isbn":1}',
  'v:1',
  'i:0',
  'title',
  'books',
  'extra',
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 1, 'a'),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(oddKey, tie('json')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

/** Replaces values all over an object with nulls or odd data. */
const damaged = (objects) =>
  fc
    .tuple(objects, fc.infiniteStream(fc.nat(24)), fc.infiniteStream(fc.oneof(fc.constant(null), json)))
    .map(([object, dice, odd]) => {
      const { apiVersion, kind, ...rest } = object;
      const text = JSON.stringify(rest, (key, value) =>
        key !== '' && dice.next().value === 0 ? odd.next().value : value,
      );
      return { ...JSON.parse(text), apiVersion, kind };
    });

describe('managed fields, for any input', () => {
  afterEach(() => expect(Object.keys(Object.prototype)).to.deep.equal([]));

  it('changes nothing when a manager applies the same again, nor the arguments', () => {
    fc.assert(
      fc.property(shelves(v1), shelves(v1), (theirs, mine) => {
        const sent = JSON.stringify(mine);
        const once = apply(writeBy('me'), apply(writeBy('them'), undefined, theirs), mine);
        expect(apply(writeBy('me'), once, mine, false)).to.deep.equal(once);
        expect(JSON.stringify(mine)).to.equal(sent);
      }),
      RUNS,
    );
  });

  it("leaves a lone manager's object with just the labels and books of its last apply", () => {
    const contentOf = ({ metadata, spec }) => [Object.entries(metadata.labels ?? {}).sort(), spec.books ?? []];
    fc.assert(
      fc.property(
        fc.constantFrom(...codecs).chain((codec) => fc.tuple(fc.constant(codec), shelves(codec))),
        shelves(v1),
        ([codec, first], second) => {
          const result = apply(writeBy('me'), apply(writeBy('me', codec), undefined, first), second);
          expect(contentOf(result)).to.deep.equal(contentOf(second));
        },
      ),
      RUNS,
    );
  });

  it('answers damaged applies in either version with an object or a 4xx', () => {
    const step = fc
      .constantFrom(...codecs)
      .chain((codec) => fc.tuple(fc.constant(codec), fc.constantFrom('a', 'b'), damaged(shelves(codec)), fc.boolean()));
    const outcomes = { applied: 0, refused: 0 };
    fc.assert(
      fc.property(fc.array(step, { minLength: 3, maxLength: 3 }), (steps) => {
        let live;
        for (const [codec, manager, data, force] of steps) {
          try {
            live = apply(writeBy(manager, codec), live, data, force);
            outcomes.applied++;
          } catch (error) {
            if (!(error instanceof Malformed || (error instanceof StatusError && error.code < 500))) throw error;
            outcomes.refused++;
          }
        }
      }),
      RUNS,
    );
    expect(Math.min(outcomes.applied, outcomes.refused)).to.be.above(25);
  });

  it('takes any field set that a client sends, and can apply over the result', () => {
    fc.assert(
      fc.property(shelves(v1), json, fc.constantFrom(...codecs), (shelf, fieldsV1, { version: { apiVersion } }) => {
        const live = apply(writeBy('a'), undefined, shelf);
        const sent = [{ manager: 'a', operation: 'Apply', apiVersion, fieldsType: 'FieldsV1', fieldsV1 }];
        const managedFields = trackUpdate(writeBy('b'), live, {
          ...live,
          metadata: { ...live.metadata, managedFields: sent },
        });
        const result = apply(writeBy('a'), { ...live, metadata: { ...live.metadata, managedFields } }, shelf);
        expect(result.spec.title).to.equal(shelf.spec.title);
      }),
      RUNS,
    );
  });
});
