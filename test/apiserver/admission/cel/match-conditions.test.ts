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
    expect((await evaluate(['true || isPrime(7)'])).message).to.match(/^compilation error: .*isPrime/);
  });

  it('gives an error for conditions that are not a list', async () => {
    const result = await compileMatchConditions('true').evaluate(write(), version, { isAllowed });
    expect(result).to.deep.equal({ kind: 'error', message: 'matchConditions is not a list', isOurs: true });
  });

  it('shows a failed authorizer as errored and not allowed', async () => {
    const check = 'authorizer.path("/").check("get")';
    const context = { isAllowed: () => Promise.reject(new Error('down')) };
    expect(await evaluate([`${check}.error() == "down" && !${check}.allowed()`], context)).to.deep.equal({
      kind: 'match',
    });
  });

  it("says whether an error is this server's own", async () => {
    expect(await evaluate(['object.missing'])).to.include({ kind: 'error', isOurs: false });
    expect(await evaluate(['isPrime(7)', 'object.missing'])).to.include({ kind: 'error', isOurs: true });
    expect(await evaluate(['isPrime(7)', 'false'])).to.deep.equal({ kind: 'skip' });
  });

  it('gives all the conditions together a budget of 2,500,000', async () => {
    const check = 'authorizer.path("/").check("get").allowed()';
    expect(await evaluate(Array(7).fill(check))).to.deep.equal({ kind: 'match' });
    expect(await evaluate(Array(8).fill(check))).to.deep.equal({
      kind: 'error',
      message: 'validation failed due to running out of cost budget, no further validation rules will be run',
      isOurs: false,
    });
  });
});
