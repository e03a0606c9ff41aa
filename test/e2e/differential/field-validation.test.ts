import { expect } from 'chai';
import { describeCases, refused } from './cases.js';

const untidy =
  (query) =>
  ({ shelves }) =>
    shelves.post(
      `{"apiVersion":"${shelves.apiVersion}","kind":"Shelf","metadata":{"name":"b","foo":1},"spec":{"title":"A","title":"B","Title":"C","books":[{"isbn":"1","x":1}]}}`,
      query,
    );

const yaml =
  (spec, query) =>
  ({ shelves }) => ({
    ...shelves.post(`apiVersion: ${shelves.apiVersion}\nkind: Shelf\nmetadata: {name: b}\nspec:\n${spec}`, query),
    type: 'application/yaml',
  });
const TWO_TITLES = '  title: A\n  title: B\n';

const drops = (build, warnings) => async (context) => {
  const outcome = await context.session.send(build(context));
  expect(outcome.body.spec).to.include({ title: 'B' }).and.not.to.have.property('Title');
  expect(outcome.warnings).to.have.members(warnings.map((text) => `299 - ${JSON.stringify(text)}`));
};
const WARNINGS = [
  'duplicate field "spec.title"',
  'unknown field "metadata.foo"',
  'unknown field "spec.Title"',
  'unknown field "spec.books[0].x"',
];
const STRICT_PATCH = ['422 Invalid', 'strict decoding error: unknown field "spec.q"', ['FieldValueInvalid patch']];

const applying =
  (spec) =>
  ({ shelves }) =>
    shelves.apply('a', shelves.object('a', spec), 'fieldManager=m&fieldValidation=Ignore');

describeCases('field validation', {
  'warns of unknown and duplicate fields by default': drops(untidy(), WARNINGS),
  'warns of them with Warn': drops(untidy('fieldValidation=Warn'), WARNINGS),
  'drops them silently with Ignore': drops(untidy('fieldValidation=Ignore'), []),
  'refuses them with Strict': refused(
    untidy('fieldValidation=Strict'),
    '400 BadRequest',
    'Shelf in version "v1" cannot be handled as a Shelf: strict decoding error: duplicate field "spec.title", unknown field',
  ),
  async 'warns of them in a patch'({ session, shelves }) {
    await session.ok(shelves.create('a'));
    const { warnings } = await session.send(shelves.mergePatch('a', '{"spec":{"q":1,"title":"A","title":"B"}}'));
    expect(warnings).to.have.members([
      '299 - "duplicate field \\"spec.title\\""',
      '299 - "unknown field \\"spec.q\\""',
    ]);
  },
  'refuses them in a Strict merge patch': refused(
    ({ shelves }) => shelves.mergePatch('a', { spec: { q: 1 } }, 'fieldValidation=Strict'),
    ...STRICT_PATCH,
  ),
  'refuses them in a Strict JSON patch': refused(
    ({ shelves }) => shelves.jsonPatch('a', [{ op: 'add', path: '/spec/q', value: 1 }], 'fieldValidation=Strict'),
    ...STRICT_PATCH,
  ),
  'refuses an unknown field in an apply, even with Ignore': refused(
    applying({ q: 1 }),
    '400 BadRequest',
    'field not declared in schema',
  ),
  'refuses a wrong type in an apply': refused(applying({ title: 1 }), '400 BadRequest', 'spec.title'),
  'refuses a repeated list key in an apply': refused(
    applying({ books: [{ isbn: '1' }, { isbn: '1' }] }),
    '400 BadRequest',
    'spec.books',
  ),
  'refuses a missing list key in an apply': refused(
    applying({ books: [{ title: 'T' }] }),
    '400 BadRequest',
    'spec.books',
  ),
});

describeCases('YAML bodies', {
  async 'reads YAML 1.1, but leaves a date a string'(context) {
    const { spec } = await context.session.ok(
      yaml('  title: 2020-01-01\n  capacity: 010\n  extra: {a: yes, b: 0x1f, c: ~, d: 1_000}\n')(context),
    );
    expect(spec).to.deep.include({ title: '2020-01-01', capacity: 8, extra: { a: true, b: 31, c: null, d: 1000 } });
  },
  async 'warns of a duplicate key'(context) {
    const { body, warnings } = await context.session.send(yaml(TWO_TITLES)(context));
    expect(body.spec.title).to.equal('B');
    expect(warnings.join()).to.include('line 6: key \\"title\\" already set in map');
  },
  'refuses a duplicate key with Strict': refused(
    yaml(TWO_TITLES, 'fieldValidation=Strict'),
    '400 BadRequest',
    'line 6: key "title" already set in map',
  ),
  'refuses broken YAML': refused(yaml('  title: [\n'), '400 BadRequest', 'Shelf'),
});
