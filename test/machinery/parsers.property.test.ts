import { expect } from 'chai';
import fc from 'fast-check';
import { parseYamlBody } from '../../src/apiserver/endpoints/request/body.js';
import { parseAccept } from '../../src/apiserver/endpoints/request/media-types.js';
import { decodeContinueToken } from '../../src/apiserver/registry/stored/list.js';
import { Malformed } from '../../src/machinery/codec/document.js';
import { parseJson } from '../../src/machinery/codec/parse-json.js';
import { parseYaml } from '../../src/machinery/codec/parse-yaml.js';
import { VersionCodec } from '../../src/machinery/codec/version-codec.js';
import { StatusError } from '../../src/machinery/errors/status.js';
import { parseRequestInfo } from '../../src/machinery/request-info.js';
import { parseFieldSelector } from '../../src/machinery/selectors/field-selector.js';
import { parseLabelSelector } from '../../src/machinery/selectors/label-selector.js';
import { atOnce } from '../../src/machinery/steps.js';
import { scheme } from '../fixtures/apis/generated/index.js';

const RUNS = { seed: 1, numRuns: 1500 };
const INHERITED = ['__proto__', 'constructor', 'prototype', 'toString'];

/** Mostly the tokens of a grammar, in any order, with now and then any character at all. */
function soup(tokens) {
  const token = fc.oneof(
    { arbitrary: fc.constantFrom(...tokens, ...INHERITED), weight: 20 },
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  return fc.array(token, { maxLength: 14, size: 'max' }).map((parts) => parts.join(''));
}

/** Made by `JSON.parse`, as a body is, so that `__proto__` is a key like any other. */
function jsonWith(keys, values = []) {
  const key = fc.constantFrom(...keys, ...INHERITED);
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0, 1, -1.5, 1e30, '', 'a', ...values),
      fc.array(tie('json'), { maxLength: 2 }),
      fc.array(fc.tuple(key, tie('json')), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }));
  return json.map((value) => JSON.stringify(value));
}

/** Puts noise somewhere in a text that was valid. */
const damaged = (valid, noise) =>
  fc.tuple(valid, fc.nat(), noise).map(([text, at, junk]) => {
    const cut = at % (text.length + 1);
    return text.slice(0, cut) + junk + text.slice(cut);
  });

/** Data that has the schema's fields, any of which may hold anything. */
function nearly(schema) {
  const anything = jsonWith(['name'], ['2024-02-30T00:00:00Z', '2016-12-31T23:59:60Z', '0000-01-01T00:00:00+23:59']);
  let fitting = anything;
  if (schema.items) fitting = nearly(schema.items).map((item) => `[${item}]`);
  else if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) =>
      nearly(field).map((json) => `"${name}":${json}`),
    );
    fitting = fc.array(fc.oneof(...fields), { maxLength: 3 }).map((members) => `{${members}}`);
  }
  return fc.oneof({ arbitrary: fitting, weight: 8 }, anything);
}

const json = jsonWith(['a', 'b'], ['"\\', '😀']);
const jsonNoise = soup([...'{}[]:,"\\-.e1 ', '"a"', '"a":1,', 'null', '9007199254740993', '1e999']);
const yamlNoise = soup([
  ...'{}[],"\'|>#~1a\t',
  ...[
    '\n',
    '\n  ',
    '\r\n',
    '- ',
    ': ',
    '? ',
    'a: ',
    '&a ',
    '*a ',
    '<<: ',
    '---\n',
    '...\n',
    '%YAML 1.1\n',
    '%TAG ! %ff\n',
  ],
  ...[
    '! ',
    '!a ',
    '!<?> ',
    '!%ff ',
    '!!str ',
    '!!int ',
    '!!map ',
    '!!seq ',
    '!!binary ',
    '0x',
    '.inf',
    '"\\UFFFFFFFF"',
  ],
]);
const yaml = fc.oneof(
  yamlNoise,
  damaged(fc.constant('a: &a\n  b: [1, {c: d}]\ne:\n- <<: *a\n  f: |\n    g\n'), yamlNoise),
);
const selector = soup([...'a1=!,()<> \\/.', '==', '!=', ' in ', ' notin ', 'a=b', 'metadata.name']);
const target = soup([...'//?&=%', '%2F', '%ff', '/watch', '/namespaces', '/a', '?labelSelector=', '?fieldSelector=']);

const tokenJson = fc
  .tuple(fc.oneof(json, fc.constant('"a"')), fc.oneof(json, fc.integer()))
  .map(([after, revision]) => `{"after":${after},"revision":${revision}}`);

const PARSERS = {
  parseJson: [parseJson, fc.oneof(json, damaged(json, jsonNoise))],
  parseYaml: [parseYaml, yaml],
  parseYamlBody: [
    (body) => atOnce(parseYamlBody(body)),
    fc.oneof(fc.uint8Array(), fc.oneof(yaml, damaged(json, jsonNoise))).map((body) => Buffer.from(body)),
  ],
  parseLabelSelector: [parseLabelSelector, selector],
  parseFieldSelector: [parseFieldSelector, selector],
  parseRequestInfo: [
    ([method, path]) => parseRequestInfo(method, path),
    fc.tuple(
      fc.constantFrom('GET', 'POST', 'DELETE', ...INHERITED),
      fc.oneof(
        target,
        target.map((rest) => `/apis/g/v1/${rest}`),
      ),
    ),
  ],
  parseAccept: [parseAccept, soup([...',;="*/ ', 'application/json', ';q=', '0.5', 'NaN', ';as=Table'])],
  decodeContinueToken: [
    decodeContinueToken,
    fc.oneof(
      fc.string(),
      fc.oneof(json, tokenJson).map((text) => Buffer.from(text).toString('base64url')),
    ),
  ],
};
for (const kind of scheme.kinds) {
  for (const version of kind.versions) {
    const codec = new VersionCodec(kind, version);
    PARSERS[`the codec of ${kind.name} ${version.name}`] = [
      (text) => codec.decode(JSON.parse(text)),
      nearly(version.schema),
    ];
  }
}

const isRefusal = (error) =>
  error instanceof Malformed || (error instanceof StatusError && error.code >= 400 && error.code < 500);

/** An assignment to `__proto__` shows as a prototype that no parser means to give. */
function hasUsualPrototypes(value) {
  if (typeof value !== 'object' || value === null) return true;
  const usual = [null, Object.prototype, Array.prototype, Map.prototype, URLSearchParams.prototype];
  return usual.includes(Object.getPrototypeOf(value)) && Object.values(value).every(hasUsualPrototypes);
}

const builtIns = () =>
  [Object, Object.prototype, Object.prototype.toString, Array.prototype].map((shared) => Reflect.ownKeys(shared));

describe('any input', () => {
  for (const [name, [parse, inputs]] of Object.entries(PARSERS)) {
    it(`is read or refused by ${name}, and changes no prototype`, () => {
      const before = builtIns();
      let read = 0;
      const isHandled = (input) => {
        try {
          const result = parse(input);
          read++;
          return hasUsualPrototypes(result);
        } catch (error) {
          if (isRefusal(error)) return true;
          throw error;
        }
      };
      fc.assert(fc.property(inputs, isHandled), RUNS);
      expect(read, 'inputs that were read').to.be.above(10);
      expect(builtIns()).to.deep.equal(before);
    });
  }

  it('that is JSON means the same as YAML', () => {
    const agree = (text) => JSON.stringify(parseYaml(text).value) === text;
    fc.assert(fc.property(json, agree), RUNS);
  });
});
