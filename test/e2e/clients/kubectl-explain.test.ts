import { expect } from 'chai';
import { GROUP as LIBRARY } from '../../fixtures/library-objects.js';
import { eventually } from '../support/index.js';
import { GROUP, kubectl } from '../support/restaurant.js';
import { twinGroups, useTwins } from '../support/twin.js';

const explain = (subject, apiVersion, ...flags) =>
  // The aggregator publishes a document some time after it starts to serve the group.
  eventually(() => kubectl(['explain', subject, `--api-version=${apiVersion}`, ...flags]));

const inOneLine = (text) => text.replace(/\s+/g, ' ').trim();

describe('kubectl explain', () => {
  useTwins();

  it("shows a kind's comment and those of its fields", async () => {
    const text = inOneLine(await explain('pizza', `${GROUP}/v1beta1`));
    expect(text).to.contain('DESCRIPTION: A pizza on the menu: its toppings, and what they cost together.');
    expect(text).to.contain('spec <PizzaSpec> What goes on the pizza.');
  });

  it("shows the hub's comment on a field, unless the version has its own", async () => {
    const text = inOneLine(await explain('pizza.spec.toppings', `${GROUP}/v1beta1`));
    expect(text).to.contain('name <string> -required- The name of a Topping.');
    expect(text).to.contain('quantity <integer> How many portions. None, or 0, means 1.');
  });

  // For any resource, --recursive prints the comments of what was asked for, and only names and types below it.
  it('shows the comments and the whole tree with --recursive', async () => {
    expect(inOneLine(await explain('pizza.spec', `${GROUP}/v1beta1`, '--recursive'))).to.equal(
      `GROUP: ${GROUP} KIND: Pizza VERSION: v1beta1 FIELD: spec <PizzaSpec> ` +
        'DESCRIPTION: What goes on the pizza. ' +
        'FIELDS: toppings <[]PizzaTopping> name <string> -required- quantity <integer>',
    );
  });

  for (const [subject, version] of [
    ['pizzas', 'v1beta1'],
    ['pizzas', 'v1alpha1'],
    ['toppings', 'v1alpha1'],
  ]) {
    it(`shows with --recursive the same comment and fields for ${subject} in ${version} as for a CRD`, async () => {
      // A CRD's own types have no names, and neither has our free-form `fieldsV1`.
      const shown = async (group) =>
        (await explain(subject, `${group}/${version}`, '--recursive'))
          .replace(group, 'G')
          .replace(/<(\[\])?(Pizza\w+|Topping\w+|FieldsV1)>/g, '<$1Object>');
      expect(await shown(GROUP)).to.equal(await shown(twinGroups.get(GROUP)));
    });
  }

  it('comes to an end on a type that holds itself', async () => {
    expect(inOneLine(await explain('shelves.spec.index', `${LIBRARY}/v1`, '--recursive'))).to.contain(
      'A part of a shelf, which may have parts of its own. FIELDS: heading <string> -required- sections <[]Section>',
    );
  });

  it('shows the comments of free-form fields', async () => {
    expect(await explain('shelves.spec.extra', `${LIBRARY}/v1`)).to.contain('Anything else that a tool wants to keep.');
    expect(await explain('authors.spec.notes', `${LIBRARY}/v1`)).to.contain('Notes, in any form.');
  });
});
