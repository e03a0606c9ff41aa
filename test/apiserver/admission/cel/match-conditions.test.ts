import { expect } from 'chai';
import { compileMatchConditions } from '../../../../src/apiserver/admission/cel/match-conditions.js';
import { EXPRESSIONS } from './expressions.js';
import { isAllowed, version, write } from './write.js';

const evaluate = (expressions, context = { isAllowed }) =>
  compileMatchConditions(expressions.map((expression) => ({ expression }))).evaluate(write(), version, context);

describe('CEL match conditions', () => {
  for (const [expression, expected] of EXPRESSIONS) {
    it(`gives ${expected} for ${expression}`, async () => {
      const { kind, message = '' } = await evaluate([expression]);
      expect({ match: true, skip: false, error: 'error' }[kind], message).to.equal(expected);
      expect(message).not.to.include('compilation');
    });
  }

  // Not in the table: kube-apiserver 1.34 evaluates these, but accepts them in no new policy.
  it('has the list functions that came with 1.34', async () => {
    const expressions = ['[2, 1, 2].distinct().sort() == [1, 2]', '[[1], [2]].flatten().reverse().slice(1, 2) == [1]'];
    expect(await evaluate(expressions)).to.deep.equal({ kind: 'match' });
  });

  it('lets a false condition outweigh an error', async () => {
    expect(await evaluate(['object.missing', 'false'])).to.deep.equal({ kind: 'skip' });
  });

  it('gives an error for a value that is not a bool', async () => {
    expect((await evaluate(['object.spec'])).message).to.equal("expression 'object.spec' must evaluate to bool");
  });

  it('gives an error for an unknown function, even where it would not be reached', async () => {
    expect((await evaluate(['true || isSemver("1.0.0")'])).message).to.match(/^compilation error: .*isSemver/);
  });

  it('gives an error for conditions that are not a list', async () => {
    const result = await compileMatchConditions('true').evaluate(write(), version, { isAllowed });
    expect(result).to.deep.equal({ kind: 'error', message: 'matchConditions is not a list' });
  });

  it('shows a failed authorizer as errored and not allowed', async () => {
    const check = 'authorizer.path("/").check("get")';
    const context = { isAllowed: () => Promise.reject(new Error('down')) };
    expect(await evaluate([`${check}.error() == "down" && !${check}.allowed()`], context)).to.deep.equal({
      kind: 'match',
    });
  });

  it('refuses a search whose matches together cost too much', async () => {
    const { message } = await evaluate([`"${'a'.repeat(20_000)}".findAll("a").size() > 0`]);
    expect(message).to.match(/the regular expression costs too much$/);
  });

  const nest = (depth, wrap, core) => Array.from({ length: depth }).reduce(wrap, core);
  const RUNAWAYS = {
    'nested loops': nest(12, (inner) => `[0,1,2,3,4,5,6,7,8,9].all(x, ${inner})`, 'true'),
    'a doubling string': `["ab"]${'.map(x, x + x)'.repeat(40)}.size() > 0`,
    'the size of a long string in a loop': `["ab"]${'.map(x, x + x)'.repeat(19)}.map(s, [0,1,2,3,4,5,6,7,8,9].map(i, size(s))) != []`,
    'a doubling list': `[[1]]${'.map(x, x + x)'.repeat(40)}.size() > 0`,
  };
  for (const [name, expression] of Object.entries(RUNAWAYS)) {
    it(`stops ${name}, and does not let "|| true" hide it`, async () => {
      expect((await evaluate([`${expression} || true`])).message).to.include('running out of cost budget');
    });
  }
});
