import { expect } from 'chai';
import { format } from '../../src/codegen/emit/format.js';

const LONG = 'x'.repeat(110);

describe('formatting generated code', () => {
  for (const [behaviour, text, expected] of [
    ['keeps comments and blank lines', '// A.\n\n/** B. */\nconst a = { b: 1 };', undefined],
    ['keeps a string that single quotes would change', 'const a = ["it\'s", "\\"", "\\\\"];', undefined],
    ['prefers single quotes', 'const a = "{ b, }";', "const a = '{ b, }';"],
    ['indents a function', 'function f() {\ng();\nreturn 1;\n}', 'function f() {\n  g();\n  return 1;\n}'],
    [
      'breaks only the lists that do not fit',
      `const a = { b: [1, 2], c: [3, ${LONG}, 4] };`,
      `const a = {\n  b: [1, 2],\n  c: [\n    3,\n    ${LONG},\n    4,\n  ],\n};`,
    ],
    ['breaks a long if after its condition', `if (a) b = ${LONG};`, `if (a) {\n  b = ${LONG};\n}`],
    ['breaks a long interface', `interface A { b: B, c: ${LONG} }`, `interface A {\n  b: B;\n  c: ${LONG};\n}`],
  ]) {
    it(behaviour, () => {
      expect(format(text)).to.equal(`${expected ?? text}\n`);
    });
  }
});
