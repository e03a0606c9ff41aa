import { expect } from 'chai';
import { cellsOf, kubectl, sample, useRestaurant } from './support/restaurant.js';

describe('the sample files, applied with kubectl', () => {
  const here = useRestaurant();
  const apply = (name) => here.kubectl(['apply', '-f', sample(name)]);

  it('stock three toppings', async () => {
    const cells = cellsOf(await kubectl(['get', 'toppings', 'mozzarella', 'salami', 'tomato']));
    expect(cells.map((row) => row.slice(0, 2))).to.deep.equal([
      ['NAME', 'COST'],
      ['mozzarella', '1'],
      ['salami', '0.2'],
      ['tomato', '0.1'],
    ]);
  });

  it('read repeats as quantities in v1beta1', async () => {
    await apply('2-repeats');
    expect(await here.get('extra-cheese')).to.deep.include({
      spec: {
        toppings: [
          { name: 'mozzarella', quantity: 2 },
          { name: 'tomato', quantity: 1 },
        ],
      },
      status: { cost: 2.1 },
    });
  });

  it('give a null spec the house toppings', async () => {
    await apply('3-null-spec');
    expect(await here.get('house', 'v1alpha1')).to.deep.include({
      spec: { toppings: ['salami', 'mozzarella', 'tomato'] },
      status: { cost: 1.3 },
    });
  });

  it('read quantities as repeats in v1alpha1', async () => {
    await apply('4-quantities');
    expect(await here.get('diavola', 'v1alpha1')).to.deep.include({
      spec: { toppings: ['tomato', 'salami', 'salami', 'salami'] },
      status: { cost: 0.7 },
    });
  });

  it('refuse an unknown topping with 403', async () => {
    const { code, stderr } = await here.tryKubectl(['apply', '-f', sample('5-unknown-topping')]);
    expect(code).to.equal(1);
    expect(stderr).to.match(/^Error from server \(Forbidden\): .*"hawaii" is forbidden: unknown topping: pineapple\n$/);
    expect(await here.names()).to.deep.equal([]);
  });

  it('refuse an invalid pizza with both causes', async () => {
    const { code, stderr } = await here.tryKubectl(['apply', '-f', sample('6-invalid')]);
    expect(code).to.equal(1);
    expect(
      stderr
        .trimEnd()
        .split('\n')
        .map((line) => line.trimEnd()),
    ).to.have.members([
      'The Pizza "muddle" is invalid:',
      '* spec.toppings[0].quantity: Invalid value: -1: spec.toppings[0].quantity in body should be greater than or equal to 1',
      '* spec.toppings[1].name: Duplicate value: "tomato"',
    ]);
    expect(await here.names()).to.deep.equal([]);
  });
});
