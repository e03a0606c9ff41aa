// What random schemas and rules do not reach.

const TEXT = { type: 'string', maxLength: 40 };
const INT = { type: 'integer' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const list = (items, more = {}) => ({ type: 'array', maxItems: 10, items, ...more });
const keyed = (properties, keys) =>
  list(object(properties, { required: keys }), { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const ruled = (schema, ...rules) => ({
  ...schema,
  'x-kubernetes-validations': rules.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
const SAMPLE = object({
  n: INT,
  s: TEXT,
  one: object({ n: INT }),
  two: object({ n: INT }),
  any: { 'x-kubernetes-preserve-unknown-fields': true },
  tags: { type: 'object', additionalProperties: TEXT },
});

/** Schemas of a whole object. */
export const REFUSED = {
  'rules that are not well formed': ruled(
    SAMPLE,
    ' ',
    'true &&\ntrue',
    { rule: 'true', message: ' ', messageExpression: ' ', reason: 'Bad' },
    { rule: 'true', message: 'a\nb' },
    ...[
      ' ',
      '.n\n',
      'n',
      '.none',
      '.n.x',
      '.one[0]',
      "['one'",
      '.',
      '.metadata',
      ".tags['a.b']",
      "['one'].n",
      '.tags.x',
    ].map((fieldPath) => ({ rule: 'true', fieldPath })),
  ),
  'rules whose types do not fit': ruled(
    SAMPLE,
    ...`self.n +;; self.n;; self.none;; self.any == 1;; self.one == self.two;; self.one == null;; self.s == null;; other
      self.metadata.namespace == '';; self.metadata.name == self.kind;; dyn(true);; has(self);; has(self.?n);; self.n == 1.0
      self.n < 1.0;; [1, 'a'] == [];; {1: 1, 'a': 1} == {};; [dyn(1), 1] == [];; type(self.n) in [int, string];; [1].all(if, true)
      [1].all(x, x, true);; self.n.all(x, true);; duration('1d') > duration('1s');; timestamp('now') > timestamp(0);; int('a') > 0
      self.s.matches('(');; self.s.find('(') == '';; duration(self.n) > duration('1s');; -duration('1s') < duration('1s')
      '%d'.format(['a']) == '';; '%s %s'.format([1]) == '';; '%s'.format([1, 2]) == '';; '%s %s'.format([1, 'a']) == ''
      '%s'.format([self.one]) == '';; '%z'.format([1]) == '';; self.tags.all(k, v, k < v);; [?self.n] == [];; Thing{} == null`.split(
      /\s*(?:\n|;; )\s*/,
    ),
    { rule: 'true', messageExpression: 'self.n' },
    { rule: 'true', messageExpression: 'self.none' },
    { rule: 'true', optionalOldSelf: false },
    { rule: 'oldSelf == self', optionalOldSelf: true },
  ),
  'a rule on a value of no type': object({ any: ruled(SAMPLE.properties.any, 'true') }),
  'oldSelf in a plain list': object({
    outer: list(object({ inner: keyed({ n: ruled(INT, 'self == oldSelf') }, ['n']) })),
    keyed: keyed({ n: ruled(INT, 'self == oldSelf') }, ['n']),
  }),
  'rules that cost too much together': object({
    names: list(ruled({ type: 'string' }, ...Array(12).fill("self.contains('a')")), { maxItems: 30 }),
    unbounded: list(ruled(object({ s: TEXT }, { required: ['s'] }), "self.s.contains('abc') && self.s.trim() != ''"), {
      maxItems: undefined,
    }),
    message: ruled(INT, { rule: 'true', messageExpression: "'it is ' + string(self)" }),
  }),
  'loops whose cost depends on the last field in their body': object({
    spec: ruled(
      object({ rows: list(object({ on: { type: 'boolean' }, s: { type: 'string' }, cells: list(INT) })) }),
      'self.rows.all(row, row.cells.all(cell, row.on))',
      "self.rows.all(row, row.cells.all(cell, row.s == 'a'))",
      "self.rows.all(row, row.cells.all(cell, cell > 0 && row.s.contains('a')))",
    ),
  }),
};

const numbers = (length) => Array.from({ length }, (_, index) => index);
const UNCHANGED = 'self == oldSelf';

/** A history is the stored value, and then others to update it to. */
export const CASES = {
  'bytes outside the alphabet for URLs': {
    schema: ruled(object({ b: { ...TEXT, format: 'byte' } }), 'has(self.b)', 'size(self.b) == 3', UNCHANGED),
    histories: [[{ b: 'ab+/' }], [{ b: 'YQ==' }]],
  },
  'a time that passes its format and cannot be read': {
    schema: ruled({ type: 'string', format: 'date-time' }, 'true', 'self > timestamp(0)'),
    histories: [['2024-01-01t00:00:00z']],
  },
  nulls: {
    schema: ruled(
      object({
        n: { ...INT, nullable: true },
        m: { ...INT, nullable: true },
        items: list(ruled({ ...INT, nullable: true }, 'false')),
      }),
      'has(self.n)',
      'self.items.all(x, type(x) == int)',
      UNCHANGED,
    ),
    histories: [[{ n: null, items: [null, 1] }, { m: null, items: [null, 1] }, { items: [null, 1] }]],
  },
  'unknown fields': {
    schema: ruled(
      object({ any: SAMPLE.properties.any }, { 'x-kubernetes-preserve-unknown-fields': true }),
      UNCHANGED,
      'false',
    ),
    histories: [[{ a: 1, any: [1] }, { a: 2, any: [1] }, { b: 1, any: [1] }, { a: 1, any: [2] }, { any: [1] }]],
  },
  'an embedded resource': {
    schema: ruled(
      { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
      "self.kind == 'Pod' && self.metadata.name == 'a'",
      'has(self.metadata.generateName)',
      'self.metadata == oldSelf.metadata',
    ),
    histories: [
      ['a', 'b'].map((label) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', labels: { label } } })),
    ],
  },
  'a list with two keys': {
    schema: ruled(keyed({ a: INT, b: TEXT, n: ruled(INT, 'self >= oldSelf', 'self > 1') }, ['a', 'b']), UNCHANGED, {
      rule: 'size(oldSelf + self) == 0',
      messageExpression: "'%s'.format([(oldSelf + self).map(x, x.n)])",
    }),
    histories: [
      [
        [
          { a: 1, b: 'x', n: 1 },
          { a: 1, b: 'y', n: 2 },
        ],
        [
          { a: 1, b: 'y', n: 2 },
          { a: 1, b: 'x', n: 1 },
        ],
        [
          { a: 2, b: 'y', n: 0 },
          { a: 1, b: 'y', n: 1 },
        ],
      ],
    ],
  },
  'an optional oldSelf, which has no schema': {
    schema: ruled(
      object({ 'a-b': INT, at: { type: 'string', format: 'date-time' } }),
      ...['oldSelf.?a__dash__b.hasValue()', 'type(oldSelf.value().at) == string', 'self == oldSelf.value()'].map(
        (rule) => ({ rule, optionalOldSelf: true }),
      ),
    ),
    histories: [[{ 'a-b': 1 }], [{ at: '2024-01-01T00:00:00Z' }]],
  },
  'messages that cannot be used': {
    schema: ruled(
      { type: 'object', additionalProperties: TEXT, maxProperties: 3 },
      ...["' '", "'a\\nb'", 'self.none', `'${'x'.repeat(5121)}'`, "' fine '"].map((messageExpression, index) => ({
        rule: `${index} < 0`,
        messageExpression,
        fieldPath: "['a.b']",
      })),
      { rule: '!oldSelf.hasValue()', optionalOldSelf: true, messageExpression: 'oldSelf.value().a' },
    ),
    histories: [[{ a: 'was' }]],
  },
  'the cost of one rule': {
    schema: ruled(list(INT, { maxItems: 2000 }), 'self.all(x, x in self)', 'false'),
    histories: [[numbers(997)], [numbers(998)]],
  },
  'the cost of all rules': {
    schema: list(ruled(list(INT, { maxItems: 700 }), ...Array(2).fill('sets.contains(self, self)')), { maxItems: 12 }),
    histories: [[Array(10).fill(numbers(700))], [Array(11).fill(numbers(700))]],
  },
};
