// The parsers of short texts: in a URL, in a header, or in one field of an object.
import assert from 'node:assert';
import { covers, parseAccept } from '../../../src/apiserver/endpoints/request/media-types.js';
import { encodeToken } from '../../../src/apiserver/registry/continue-token.js';
import { decodeContinueToken } from '../../../src/apiserver/registry/stored/list.js';
import { printerColumnsOf } from '../../../src/machinery/columns/printer-columns.js';
import { parseJson } from '../../../src/machinery/codec/parse-json.js';
import { parseDurationNanos } from '../../../src/machinery/duration.js';
import {
  amountOf,
  canonicalText,
  compareAmounts,
  parseQuantity,
  readQuantity,
} from '../../../src/machinery/quantity.js';
import { parseFieldSelector } from '../../../src/machinery/selectors/field-selector.js';
import { matchesLabels, parseLabelSelector } from '../../../src/machinery/selectors/label-selector.js';
import { hasFormat } from '../../../src/machinery/validation/formats.js';
import { FORMAT_SAMPLES } from '../../e2e/crd/random/format-samples.js';
import { maybeMutateJson, mutateJson, mutateText } from '../mutate.js';
import { assertPlainJson, mustAccept } from '../oracle.js';
import { ACCEPTS, FIELD_SELECTORS, LABEL_SELECTORS, METADATA, SHELF, TIME } from '../samples.js';

const textsLike = (samples, words) => (dice) => mutateText(dice, dice.pick(samples), words);

const writeLabelTerm = ({ key, operator, values }) =>
  ({
    Exists: key,
    DoesNotExist: `!${key}`,
    In: values.length > 1 ? `${key} in(${values})` : `${key}=${values}`,
    NotIn: values.length > 1 ? `${key} notin(${values})` : `${key}!=${values}`,
    Gt: `${key}>${values}`,
    Lt: `${key}<${values}`,
  })[operator];

const writeFieldTerm = ({ key, operator, values: [value] }) =>
  key + (operator === 'In' ? '=' : '!=') + value.replace(/[\\,=]/g, '\\$&');

function readBack(parse, writeTerm, text) {
  const selector = parse(text);
  const again = mustAccept('the selector as written back', () => parse(selector.map(writeTerm).join()));
  assert.deepEqual(again, selector);
  return selector;
}

export const labelSelectors = {
  generate: textsLike(LABEL_SELECTORS, [' in ', ' notin ', ',', '(', ')', '!', '=', 'a', ',a=b']),
  run: (text) => void matchesLabels(readBack(parseLabelSelector, writeLabelTerm, text), METADATA.labels),
};

export const fieldSelectors = {
  generate: textsLike(FIELD_SELECTORS, [',', '\\', '!', '=', ',a=b']),
  run: (text) => void readBack(parseFieldSelector, writeFieldTerm, text),
};

export const continueTokens = {
  generate(dice) {
    const json = mutateJson(dice, { revision: 7, after: 'east/a', remaining: 3, scope: 's' });
    const token = Buffer.from(json).toString('base64url');
    return dice.chance(0.2) ? mutateText(dice, token) : token;
  },
  run(text) {
    const token = decodeContinueToken(text);
    assert.deepEqual(
      mustAccept('the token as written back', () => decodeContinueToken(encodeToken(token))),
      token,
    );
  },
};

export const mediaTypes = {
  generate: textsLike(ACCEPTS, [';q=', ';q=0', ',', '*/*', '"', 'NaN', 'Infinity']),
  run: (header) => parseAccept(header).some((entry) => covers(entry, 'application/json')),
};

export const quantities = {
  generate: textsLike(['500m', '1.5Gi', '-2e3', '+0.000000001', '8Ei', '123456789012345678k'], [...'0159.eEimnK-']),
  run(text) {
    parseQuantity(text);
    const written = readQuantity(text);
    const amount = typeof written === 'object' && amountOf(written);
    if (!amount) return false;
    const canonical = readQuantity(canonicalText(written, amount));
    assert(typeof canonical === 'object', 'the canonical text is no quantity');
    // The zeros of an exponent count towards the limit on digits, so the canonical text may be past it.
    const again = amountOf(canonical);
    const isCapped = written.notation === 'binary' && text.length > 3;
    assert(!again || isCapped || compareAmounts(again, amount) === 0, 'the canonical text is another amount');
  },
};

export const durations = {
  generate: textsLike(['1h30m', '-1.5s', '.000001ms', '2562047h47m16.854775807s'], [...'019.hms', 'µs', 'ns']),
  run(text) {
    const nanos = parseDurationNanos(text);
    if (nanos === undefined) return false;
    assert.equal(parseDurationNanos(`${nanos}ns`), nanos);
  },
};

export const formats = {
  generate(dice) {
    const [format, samples] = dice.pick(Object.entries(FORMAT_SAMPLES));
    return { format, text: mutateText(dice, dice.pick(samples)) };
  },
  run: ({ format, text }) => hasFormat(format, text),
};

const JSON_PATHS = [
  '.spec.books[?(@.isbn == "1")].title',
  ".metadata.labels['example\\.com/rank']",
  '..sections[*].heading',
  '.spec.tags[0,-1:2:1]',
  '.spec.books[?(@.copies>1)]',
  '.spec.*}{.status.countedAt',
];

export const jsonPaths = {
  generate: (dice) => ({
    jsonPath: mutateText(dice, dice.pick(JSON_PATHS), [
      '..',
      '.*',
      '[*]',
      '[0,0]',
      '[?(@',
      ')]',
      '.spec',
      "['a']",
      '==',
    ]),
    type: dice.pick(['string', 'string', 'date', 'integer', 'number', 'boolean']),
    object: maybeMutateJson(dice, SHELF),
  }),
  run({ jsonPath, type, object }) {
    const [column] = printerColumnsOf([{ name: 'A', type, jsonPath }]);
    if (!column) return false;
    assertPlainJson(column.cellOf(parseJson(object).value, new Date(TIME)));
  },
};
