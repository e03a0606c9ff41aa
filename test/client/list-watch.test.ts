import { expect } from 'chai';
import { listAllPages } from '../../src/client/list-watch.js';
import { AnswerTooLarge } from '../../src/client/response-body.js';

describe('listAllPages', () => {
  /** The first page fits only under a limit of `fits` or less. */
  function pages(fits) {
    const asked = [];
    async function pageAt(limit, token) {
      asked.push(`${limit} ${token}`);
      if (limit > fits) throw new AnswerTooLarge('too large');
      return token ? { items: ['b'], resourceVersion: '7' } : { items: ['a'], resourceVersion: '7', continue: 'next' };
    }
    return { asked, listed: listAllPages(pageAt) };
  }

  it('asks for fewer objects until a page fits in an answer', async () => {
    const { asked, listed } = pages(10);
    expect(await listed).to.deep.equal({ items: ['a', 'b'], resourceVersion: '7' });
    expect(asked).to.deep.equal(['500 undefined', '63 undefined', '8 undefined', '8 next']);
  });

  it('gives up if one object does not fit', async () => {
    const { asked, listed } = pages(0);
    expect(await listed.catch(({ message }) => message)).to.equal('too large');
    expect(asked.at(-1)).to.equal('1 undefined');
  });
});
