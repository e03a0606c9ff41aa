import { expect } from 'chai';
import { lampApi, useScratchApis } from './scratch-api.js';

describe('generating from bad markers', () => {
  const { problemsIn } = useScratchApis();
  const bulb = 'export interface Bulb { id: string; note?: string; parts: string[] }';

  // The version restates nothing, so each case also shows that an inherited fault is reported once.
  const cases = [
    ['@maxlength 3', 'string', 'unknown marker @maxlength; did you mean @maxLength?'],
    ['@constructor', 'string', 'unknown marker @constructor'],
    ['@plural lamps', 'string', '@plural belongs on a hub kind'],
    ['@exclusiveMinimum', 'number', '@exclusiveMinimum expects a number, not ""'],
    ['@multipleOf 0', 'number', '@multipleOf expects a number above 0, not "0"'],
    ['@format int32', 'string', '@format int32 applies only to a number'],
    ['@format ipv4', 'number', '@format ipv4 applies only to a string'],
    ['@immutable', 'JsonValue', '@immutable cannot see a JsonValue, which has no type; a JsonObject has one'],
    ['@reason FieldValueForbidden', 'string', '@reason must follow the @rule that it is about'],
    ['@not {"required": ["ID"]}', 'Bulb', 'LampSpec.a: a condition names ID, which is not a field of Bulb'],
    ['@embeddedResource', 'Bulb', 'LampSpec.a: @embeddedResource needs the fields apiVersion, kind and metadata'],
    [
      'Text @minLength 1',
      'string',
      '@minLength must start a line, or follow another marker; as plain text, put it in backticks',
    ],
    ['@minimum', 'number', '@minimum expects a number, not ""'],
    ['@maxItems -1', 'string[]', '@maxItems expects a whole number, 0 or more, not "-1"'],
    ['@pattern (', 'string', '@pattern expects a regular expression, not "("'],
    ['@integer yes', 'number', '@integer expects nothing after it, not "yes"'],
    ['@listType bag', 'string[]', '@listType expects atomic or set or map, not "bag"'],
    ['@default on', 'string', '@default expects JSON, with strings in double quotes, not "on"'],
    ['@minimum 1', 'string', '@minimum applies only to a number'],
    ['@maxLength 1', 'string[]', '@maxLength applies only to a string'],
    ['@mapType atomic', 'string[]', '@mapType applies only to a map or an object'],
    ['@minimum 2\n@maximum 1', 'number', 'LampSpec.a: @minimum is above @maximum'],
    ['@listType map', 'Bulb[]', 'LampSpec.a: @listType map needs @listMapKeys'],
    ['@listMapKeys id', 'Bulb[]', 'LampSpec.a: @listMapKeys needs @listType map'],
    ['@listType map', 'string[]', 'LampSpec.a: @listType map needs items that are objects'],
    ['@listType set', 'Bulb[]', 'LampSpec.a: @listType set needs items that are scalar or atomic'],
    ['@listType map\n@listMapKeys name', 'Bulb[]', 'LampSpec.a: the key name is not a field of Bulb'],
    ['@listType map\n@listMapKeys note', 'Bulb[]', 'LampSpec.a: the key note must be required or have a @default'],
    [
      '@listType map\n@listMapKeys parts',
      'Bulb[]',
      'LampSpec.a: the key parts must be a string, a number or a boolean',
    ],
    ['@column Bulb', 'Bulb', '@column applies only to a string, a number or a boolean'],
    ['@selectable', 'number', '@selectable applies only to a string, an integer or a boolean'],
  ];
  const misfits = [
    ['@default "1"', 'number', 'it must be of type number'],
    ['@default null', 'boolean', 'it must be of type boolean'],
    ['@default 1.5', 'Int32', 'it must be of type int32'],
    ['@default 3000000000', 'Int32', 'it must be of type int32'],
    ['@default 0\n@exclusiveMinimum 0', 'number', 'it should be greater than 0'],
    ['@default "B"\n@pattern ^a', 'string', "it should match '^a'"],
    ['@default "today"', 'Time', 'it must be of type date-time'],
    ['@default "1"\n@format ipv4', 'string', 'it must be of type ipv4'],
    ['@default "c"', "'a' | 'b'", 'it: Unsupported value: "c": supported values: "a", "b"'],
    ['@default ["a", "a"]\n@listType set', 'string[]', 'it[1]: Duplicate value: "a"'],
    ['@default {"x": 1}', 'Record<string, string>', 'it.x must be of type string'],
    ['@default []', 'JsonObject', 'it must be of type object'],
    ['@default [{"id": "a"}]', 'Bulb[]', 'it[0].parts: Required value'],
    ['@default {"id": "a", "parts": [], "x": 1}', 'Bulb', 'it.x is not a field of Bulb'],
    ['@default {}', 'LampSpec', 'it.a would be defaulted again, without end'],
  ].map(([markers, type, fault]) => [markers, type, `the @default of LampSpec.a does not fit: ${fault}`]);

  for (const [markers, type, message] of [...cases, ...misfits]) {
    it(`refuses ${markers.replace('\n', ' and ')} on ${type}`, () => {
      const problems = problemsIn(lampApi(`/** ${markers} */ a?: ${type}`, `a?: ${type}`, { hub: bulb }));
      expect(problems).to.deep.equal([`hub/types.ts:${1 + markers.split('\n').length}: ${message}`]);
    });
  }

  it('refuses an unknown format, a misspelt keyword in a condition, and a misspelt type of column', () => {
    const fields = '/** @format nonsense */ a: string;\n/** @oneOf [{"requried": ["a"]}] */ b: string';
    const hub = '/** @printerColumn A .spec.a text */ export interface Fan extends HubObject {}';
    const problems = problemsIn(lampApi(fields, 'a: string; b: string', { hub, v1: '' })).join('\n');
    expect(problems).to.match(/@format expects one of .*duration, email, .*int32.*, not "nonsense"/);
    expect(problems).to.contain('@oneOf expects a list of schemas').and.contain('@printerColumn expects a heading');
  });

  it('reads each of several markers on a line, but none within a string', () => {
    const field = '/** @default "a @minLength 9" @maxLength 20 @maxLength 30 */ a: string';
    expect(problemsIn(lampApi(field, 'a?: string'))).to.deep.equal(['hub/types.ts:2: @maxLength is given twice']);
  });

  it("points at a marker's own line", () => {
    expect(problemsIn(lampApi('/**\n * @minimum 1\n * @minimum 2\n */\na: number', 'a: number'))).to.deep.equal([
      'hub/types.ts:4: @minimum is given twice',
    ]);
  });

  it("checks a version's default against the bounds that it inherits", () => {
    expect(problemsIn(lampApi('/** @maximum 9 */ a: number', '/** @default 10 */ a?: number'))).to.deep.equal([
      'v1/types.ts:2: the @default of LampSpec.a does not fit: it should be less than or equal to 9',
    ]);
  });

  it("notices a kind's marker on an interface that forgot to extend HubObject", () => {
    expect(problemsIn(lampApi('', '', { hub: '/** @scope Cluster */ export interface Fan {}', v1: '' }))).to.deep.equal(
      ['hub/types.ts:5: @scope belongs on a hub kind'],
    );
  });

  it('refuses a column inside a list, and a heading that is taken', () => {
    const fields = 'a: { /** @column Watts */ watts: number }[];\n/** @column AGE */ age: number';
    expect(problemsIn(lampApi('a: { watts: number }[]; age: number', fields))).to.deep.equal([
      'v1/types.ts:2: @column cannot be inside a list or a map',
      'v1/types.ts:3: Lamp already has a column AGE',
    ]);
  });

  const strays = {
    'in a line comment': '// @minimum 1\na: number',
    'in a plain block comment': '/* @minimum 1 */ a: number',
    'after the last field': 'a: number /** @minimum 1 */',
    'after a field, where the next one would get it': 'a: number; /** @minimum 1 */\nb: number',
    'in a line comment after a field': 'a: number; // @minimum 1\nb: number',
  };
  for (const [where, fields] of Object.entries(strays)) {
    it(`refuses a marker ${where}`, () => {
      expect(problemsIn(lampApi(fields, fields.replace('@minimum', 'At least')))).to.deep.equal([
        'hub/types.ts:2: @minimum counts only in a /** comment */ before what it is about',
      ]);
    });
  }
});
