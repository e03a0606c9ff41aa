import { crdsOf } from '../../../src/apiserver/crd/crds.js';
import { crdsIn } from '../../../src/apiserver/crd/read-crds.js';
import { isBlocking } from '../../../src/apiserver/registry/write/custom-validation.js';
import { compileRules } from '../../../src/cel/index.js';
import { parseJson } from '../../../src/machinery/codec/parse-json.js';
import { VersionCodec } from '../../../src/machinery/codec/version-codec.js';
import { validateCustomResource } from '../../../src/machinery/validation/custom-resource.js';
import { randomRules } from '../../e2e/crd/random-rules.js';
import { randomCrd } from '../../e2e/crd/random/schemas.js';
import { Values } from '../../e2e/crd/random/values.js';
import { kites, object, version } from '../../fixtures/crds/kites.js';
import { maybeMutateJson, mutateJson } from '../mutate.js';
import { assertPlainJson, isClientError } from '../oracle.js';
import { FERRIES, METADATA, OBJECT_HINTS, TIME } from '../samples.js';

const KEYWORDS = {
  type: ['object', 'array', 'string', 'integer', 'number', 'boolean'],
  format: ['int32', 'byte', 'date', 'date-time', 'duration', 'float'],
  default: [{}, [], [{}], null, 'a', 1],
  enum: [[null], [{}], [[1]]],
  pattern: ['(a*)*b', '\\pL{1000}', '(?P<a>.)'],
  multipleOf: [0, -1, 1e-300],
  maxLength: [-1, 2 ** 62],
  maxItems: [-1, 0, 2 ** 62],
  required: [['__proto__'], ['a', 'a']],
  nullable: [true],
  items: [{}, [], { type: 'string' }],
  additionalProperties: [true, false, {}],
  properties: [{ ['__proto__']: { type: 'string', default: 'a' } }, { metadata: { type: 'object', default: {} } }],
  not: [{}],
  allOf: [[{}], [null]],
  $ref: ['#/definitions/a'],
  'x-kubernetes-int-or-string': [true],
  'x-kubernetes-embedded-resource': [true],
  'x-kubernetes-preserve-unknown-fields': [true],
  'x-kubernetes-list-type': ['map', 'set'],
  'x-kubernetes-list-map-keys': [['name'], ['constructor']],
  'x-kubernetes-map-type': ['atomic'],
  'x-kubernetes-validations': [[{ rule: 'self == oldSelf' }], [{ rule: 'self != self', fieldPath: ".a['b']" }]],
};
const CRD_HINTS = {
  members: Object.entries(KEYWORDS).flatMap(([keyword, values]) => values.map((value) => [keyword, value])),
};

function crdWithRules(dice) {
  const random = randomRules(dice.below(2 ** 32));
  const spec = random.object(2);
  const root = object({ spec: { ...spec, 'x-kubernetes-validations': [random.rule(spec)] } });
  return kites({ versions: [version('v1', { root })] });
}

export const someCrd = (dice) =>
  dice.pick([() => FERRIES, () => randomCrd(dice, 'sky.example.com', 'Kite'), () => crdWithRules(dice)])();

export const mutateCrd = (dice, crd) => mutateJson(dice, crd, CRD_HINTS);

export const objectOf = (dice, { spec }) => ({
  ...new Values(dice, { fill: 0.8 }).of(spec.versions[0].schema.openAPIV3Schema),
  apiVersion: `${spec.group}/v1`,
  kind: spec.names.kind,
  metadata: METADATA,
});

/** Loading puts the file's name before any error, so a slip in the code shows only as the first cause. */
const isRefusedCrd = (error) =>
  error.cause ? isRefusedCrd(error.cause) : error.constructor === Error || isClientError(error);

/** Undefined if it is refused. */
export async function loadCrd(text) {
  const definitions = await crdsIn([{ path: 'crd.json', bytes: Buffer.from(text) }]).catch((error) => {
    if (!isRefusedCrd(error)) throw error;
    return [];
  });
  return definitions.length > 0 ? crdsOf(definitions) : undefined;
}

export const crdSchemas = {
  weight: 6,
  generate(dice) {
    const crd = someCrd(dice);
    const objects = dice.times(4, () => maybeMutateJson(dice, objectOf(dice, crd), OBJECT_HINTS));
    return { crd: dice.chance(0.8) ? mutateCrd(dice, crd) : JSON.stringify(crd), objects };
  },
  async run({ crd, objects }) {
    const kind = (await loadCrd(crd))?.kinds[0];
    const served = kind?.versions[0];
    if (!served) return false;
    const codec = new VersionCodec(kind, served);
    const [{ root }, { scale }] = [codec, served];
    const checkRules = compileRules(root);
    let old;
    for (const text of objects) {
      const object = decoded(codec, text);
      if (!object) continue;
      served.setDefaults(object);
      assertPlainJson([object, served.printerColumns.map((column) => column.cellOf(object, new Date(TIME)))]);
      const errors = validateCustomResource({ root, scale, object, old, isOfStatus: false });
      if (!errors.some(isBlocking)) await checkRules(object, old);
      // An earlier schema may have let any object in.
      old = object;
    }
  },
  isRefusal: () => false,
};

function decoded(codec, text) {
  try {
    return codec.decode(parseJson(text).value).object;
  } catch (error) {
    if (!isClientError(error)) throw error;
  }
}
