import { expect } from 'chai';
import { describeCases } from './cases.js';

const failureOf = (comparison) =>
  comparison.then(
    () => 'no difference',
    ({ name }) => name,
  );

/** The twin alone gets the request, so the two sides must then be found to differ. */
const notices =
  (build) =>
  async ({ session, shelves }) => {
    await session.ok(shelves.create('a'));
    const watch = await session.watch(shelves.watch('resourceVersion=rv-1-0'));
    for (const request of build(shelves)) await session.twin.send(request);
    expect(await failureOf(session.send(shelves.get('a')))).to.equal('AssertionError');
    await session.ours.send(shelves.mergePatch('a', { spec: { title: 'Ours' } }));
    expect(await failureOf(watch.next())).to.equal('AssertionError');
  };

const label = (shelves, labels) => shelves.mergePatch('a', { metadata: { labels } }, 'fieldManager=other');

describeCases('the comparison itself', {
  'notices another value': notices((shelves) => [shelves.mergePatch('a', { spec: { title: 'Twin' } })]),
  'notices another resourceVersion': notices((shelves) => [label(shelves, { a: 'b' }), label(shelves, null)]),
  'notices another uid': notices((shelves) => [shelves.delete('a'), shelves.create('a')]),
  'notices another code': notices((shelves) => [shelves.delete('a')]),
});
