import { expect } from 'chai';
import { hidePasswords } from '../../../src/apiserver/commands/passwords.js';

describe('hiding passwords', () => {
  for (const [given, shown] of [
    ['postgres://me:p@ss/w rd#?$&@db/shop', 'postgres://me:xxxxx@db/shop'],
    ['postgres://me@server:/secret@db:5432/shop', 'postgres://me@server:xxxxx@db:5432/shop'],
    ['postgres://postgres:postgres@db/postgres', 'postgres://postgres:xxxxx@db/postgres'],
    ['postgres:/me:secret@db', 'postgres:/me:xxxxx@db'],
    ['postgres://db/shop?user=me&password=a&b', 'postgres://db/shop?user=me&password=xxxxx'],
    ['postgres://me@db:5432/shop', 'postgres://me@db:5432/shop'],
    ['level:/data/me@home', 'level:/data/me@home'],
  ]) {
    it(`shows ${given} as ${shown}`, () => {
      expect(hidePasswords(`cannot use '${given}'`, [given])).to.equal(`cannot use '${shown}'`);
    });
  }

  it('hides one that a message has escaped', () => {
    const given = 'redis://:a"b\\c@db';
    expect(hidePasswords(JSON.stringify(given), [given])).to.equal('"redis://:xxxxx@db"');
  });
});
