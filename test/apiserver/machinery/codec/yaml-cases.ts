/** YAML for a value at the top level of a document, and what Kubernetes reads it as. */
export const READINGS = [
  ...['y', 'Y', 'yes', 'Yes', 'on', 'ON', 'True'].map((text) => [text, true]),
  ...['n', 'N', 'no', 'NO', 'off', 'Off', 'FALSE'].map((text) => [text, false]),
  ...['', '~', 'null', 'Null', 'NULL'].map((text) => [text, null]),
  ...['yEs', 'nULL', '12:30', '1:2:3.5', '2001-12-14', '2001-12-14T21:59:43.10-05:00', '2001-12-14 21:59:43']
    .concat(['1.2.3', '0x', '0xg', '1e', '_1', '+', '.', '=', '<<', '1e999', '0x1ffffffffffffffff', 'inf', '-.nan'])
    .map((text) => [text, text]),
  ['010', 8],
  ['-010', -8],
  ['08', 8],
  ['0o10', 8],
  ['0O10', 8],
  ['0x10', 16],
  ['-0X1f', -31],
  ['0b101', 5],
  ['+1', 1],
  ['-0', 0],
  ['1_000', 1000],
  ['1__0_', 10],
  ['1e3', 1000],
  ['1E-2', 0.01],
  ['1.', 1],
  ['.5', 0.5],
  ['.5_0', 0.5],
  ['-.5', -0.5],
  ['010.5', 10.5],
  ['9007199254740991', 9007199254740991],
  ['1000000000000000000001', 1e21],
  ['"yes"', 'yes'],
  ["'010'", '010'],
  ['|\n  010\n', '010\n'],
  ['>-\n  a\n  b\n', 'a b'],
  ['"\\u00e9\\x41\\U0001F600"', 'éA😀'],
  ['!!str 010', '010'],
  ['!!str\n  yes', 'yes'],
  ['!!str', ''],
  ['! 010', '010'],
  ['!!int "010"', 8],
  ['!!float 1', 1],
  ['!!bool "yes"', true],
  ['!!null ""', null],
  ['!!binary aGk=', 'hi'],
  ['!!binary |\n  aG\n  k=\n', 'hi'],
  ['!!timestamp 2001-12-14', '2001-12-14'],
  ['!custom 010', '010'],
  ['!custom {a: 1}', { a: 1 }],
  ['!!set {a, b}', { a: null, b: null }],
  ['!!omap [a: 1]', [{ a: 1 }]],
  [
    '{1: a, 010: b, 1.50: c, yes: d, "no": e, 2001-12-14: f}',
    { 1: 'a', 8: 'b', 1.5: 'c', true: 'd', no: 'e', '2001-12-14': 'f' },
  ],
  ['{constructor: a, toString: b}', { constructor: 'a', toString: 'b' }],
  ['{a: 1, a: 2}', { a: 2 }],
  ['[&a 010, *a, &b "010", *b, {*b : 1}]', [8, 8, '010', '010', { '010': 1 }]],
  ['[&a 1, &a 2, *a]', [1, 2, 2]],
  [
    '[&m {a: 1, b: 1}, {<<: *m, b: 2}]',
    [
      { a: 1, b: 1 },
      { a: 1, b: 2 },
    ],
  ],
  ['{b: 2, <<: {a: 1, b: 1}}', { a: 1, b: 1 }],
  ['{<<: [{a: 1}, {a: 2, b: 2}]}', { a: 1, b: 2 }],
  ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
  ['[\n  1,\n2,\n]', [1, 2]],
  ['"a\nb"', 'a b'],
  ['\ta\t# note', 'a'],
];

/** What Kubernetes refuses, and the cause that is named here for a field `v`. */
export const REFUSALS = [
  ['.inf', 'v: .inf is not a number that JSON can hold'],
  ['-.INF', 'v: -.INF is not a number that JSON can hold'],
  ['.NaN', 'v: .NaN is not a number that JSON can hold'],
  ['!!int a', 'v: "a" is not a !!int'],
  ['!!bool 1', 'v: "1" is not a !!bool'],
  ['!!binary "#"', 'v: a !!binary value must be base64'],
  ['{~: a}', 'line 1: a key must be a string, and is null'],
  ['{[a]: b}', 'line 1: a key must be a string, and is ["a"]'],
  ['{<<: 1}', 'line 1: "<<" takes a map or a list of maps'],
  ['[&l [{a: 1}], {<<: *l}]', 'line 1: "<<" takes a map or a list of maps'],
  ['&a [*a]', 'line 1: an alias is inside its own anchor'],
  ['&a {<<: *a}', 'line 1: an alias is inside its own anchor'],
  ['*nowhere', 'invalid YAML: line 1: unidentified alias "nowhere"'],
  ['a: b', 'invalid YAML: line 1: bad indentation of a mapping entry'],
];

/** Strings that some dialect of YAML reads as something else, if they have no quotes. */
export const AMBIGUOUS = [
  ...['yes', 'y', 'N', 'off', 'null', '~', '', '010', '08', '1e3', '0o7', '0O7', '-0X1f', '0_x1', '1_000', '1__0_'],
  ...['.5', '+_1', '12:30', '2001-12-14', '2001-1-2', '2001-12-14T21:59:43Z', '.inf', '<<', '='],
];

/** A few hundred bytes that stand for a billion values. */
export const ALIAS_BOMB = Array.from({ length: 10 }, (_, level) =>
  level === 0 ? 'a0: &a0 x\n' : `a${level}: &a${level} [${Array(10).fill(`*a${level - 1}`)}]\n`,
).join('');
