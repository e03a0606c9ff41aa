import assert from 'node:assert';
import { parseJsonBody, parseYamlBody } from '../../../src/apiserver/endpoints/request/body.js';
import { parsingInPieces, piecesOfJson } from '../../../src/machinery/codec/json-pieces.js';
import { toJsonBytes } from '../../../src/machinery/codec/json-text.js';
import { writeYaml } from '../../../src/machinery/codec/write-yaml.js';
import { cloneJson } from '../../../src/machinery/json.js';
import { atOnce } from '../../../src/machinery/steps.js';
import { decodeDocument, encodeDocument } from '../../support/protobuf.js';
import { mutateBytes, mutateJson, mutateText } from '../mutate.js';
import { assertPlainJson, assertSameJson, mustAccept } from '../oracle.js';
import { OBJECT_HINTS, SHELF, shelfCodec, STORED_SHELF } from '../samples.js';

export const json = {
  generate(dice) {
    const text = mutateJson(dice, STORED_SHELF, OBJECT_HINTS);
    return dice.pick([
      () => Buffer.from(text),
      () => Buffer.from(mutateText(dice, text, ['"a":1,', '\\u', '\\"', 'null'])),
      () => mutateBytes(dice, Buffer.from(text)),
    ])();
  },
  run(body) {
    const { value } = atOnce(parseJsonBody(body));
    assertPlainJson(value);
    const again = mustAccept('the JSON as written back', () => atOnce(parseJsonBody(toJsonBytes(value))));
    assertSameJson(again.value, value, 'the JSON reads back as another value');
    assertPlainJson(shelfCodec.decode(value).object);
  },
};

/** A server takes only megabytes in pieces. Small pieces reach the same code. */
export const jsonPieces = {
  generate: (dice) => ({ text: json.generate(dice).toString(), piece: dice.pick([0, 1, 10, 100]) }),
  run({ text, piece }) {
    const unlessInvalid = (parse) => {
      try {
        return parse();
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
      }
    };
    const value = unlessInvalid(() => atOnce(parsingInPieces(text, { min: 0, piece })));
    const whole = JSON.stringify(unlessInvalid(() => JSON.parse(text)));
    assert(JSON.stringify(value) === whole, 'JSON.parse reads it differently');
    if (value === undefined) return false;
    assert([...piecesOfJson(value, JSON.stringify)].join('') === whole, 'JSON.stringify writes it differently');
  },
};

const YAMLS = [
  writeYaml(SHELF),
  'a: &a\n  b: [1, {c: d}]\ne:\n- <<: *a\n  f: |+\n    g\n\n- <<: [*a, {h: ~}]\n? i\n: >-\n  j\n  k\n',
  "%YAML 1.1\n---\n# note\na: !!binary aGk=\n1.0: [0x1f, 0o7, 017, 1_0, 1e3, yes, 2001-01-01, 1:30]\n\"b\\x41\": 'c'''\n...\n",
  'a: &a [x, x]\nb: &b [*a, *a]\nc: &c [*b, *b]\nd: {? *c : 1}\n',
];
const YAML_WORDS = [
  ...['\n', '\n  ', '\r\n', '\t', '- ', ': ', '? ', 'a: ', '&a ', '*a ', '<<: ', '---\n', '...\n', '|2\n', '>\n', ' #'],
  ...['! ', '!!str ', '!!int ', '!!float ', '!!map ', '!!binary ', '!!merge ', '!!timestamp ', '%TAG ! a\n', '!<a> '],
  ...['0x', '0b', '.inf', '.nan', '"\\ud800"', '"\\UFFFFFFFF"', '"\\\n"'],
];

export const yaml = {
  weight: 3,
  generate(dice) {
    const text = dice.chance(0.2) ? mutateJson(dice, SHELF, { words: YAML_WORDS }) : dice.pick(YAMLS);
    const mutated = mutateText(dice, text, YAML_WORDS);
    if (dice.chance(0.05)) return Buffer.from(`\ufeff${mutated}`, 'utf16le');
    return dice.chance(0.05) ? mutateBytes(dice, Buffer.from(text)) : Buffer.from(dice.chance(0.1) ? text : mutated);
  },
  run(body) {
    const { value } = atOnce(parseYamlBody(body));
    assertPlainJson(value);
    const written = Buffer.from(writeYaml(value));
    // Indentation can take a deep document past the bounds on a body.
    if (written.length > 1024 * 1024) return;
    const again = mustAccept('the YAML as written back', () => atOnce(parseYamlBody(written)));
    assertSameJson(again.value, value, 'the YAML reads back as another value');
  },
};

const message = shelfCodec.version.protobuf;
const SHELF_MESSAGE = encodeDocument(message, STORED_SHELF);

/** Changing the object first keeps the lengths right, however deep the change is. */
export function mutatedMessage(dice, type, object) {
  try {
    const bytes = encodeDocument(type, JSON.parse(mutateJson(dice, object, OBJECT_HINTS)));
    return dice.chance(0.3) ? mutateBytes(dice, bytes) : bytes;
  } catch {
    // The encoder is only for objects that fit their types.
    return mutateBytes(dice, encodeDocument(type, object));
  }
}

export const protobuf = {
  generate: (dice) =>
    dice.chance(0.6) ? mutateBytes(dice, SHELF_MESSAGE) : mutatedMessage(dice, message, STORED_SHELF),
  run(bytes) {
    const value = decodeDocument(message, bytes);
    assertPlainJson(value);
    const { object } = shelfCodec.decode(cloneJson(value));
    const again = mustAccept('the message as written back', () =>
      shelfCodec.decode(decodeDocument(message, encodeDocument(message, object))),
    );
    assertSameJson(again.object, object, 'the message reads back as another object');
  },
};
