import { expect } from 'chai';
import { CelError, createEnvironment, Meter, untypedView } from '../../src/cel/index.js';

export const { compile } = createEnvironment({ variables: ['self'] });

export const evaluate = (source, self = null, meter = new Meter()) =>
  compile(source)({ self: untypedView(self) }, meter);

/** A test for each row. A row is an expression that is true, or one with the error that it gives. */
export function itEvaluates(rows, self = null) {
  for (const row of rows) {
    if (typeof row === 'string') it(`holds that ${row}`, () => expect(evaluate(row, self)).to.equal(true));
    else it(`fails on ${row[0]}`, () => expect(() => evaluate(row[0], self)).to.throw(CelError, row[1]));
  }
}
