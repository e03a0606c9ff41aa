import { writeFile } from 'node:fs/promises';
import { expect } from 'chai';
import { restaurant } from '../../../../src/restaurant/index.js';
import { libraryApi } from '../../../fixtures/library-api.js';
import { openedAsServer, store, usePlaces, using } from './support.js';

describe('an encryption rule, for the server and for the store commands', () => {
  const { path, level } = usePlaces();
  const api = { ...libraryApi, resources: restaurant.resources };
  const { group } = restaurant.resources[0].kind;

  async function errorsWith(...plurals) {
    const [url, config] = [level(), path()];
    const resources = [{ resources: plurals.map((plural) => `${plural}.${group}`), providers: [{ identity: {} }] }];
    await writeFile(
      config,
      JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources }),
    );
    await using(openedAsServer(url, { api }), () => undefined);
    const serving = using(openedAsServer(url, { api, config }), () => undefined);
    const errors = [await serving.catch(({ message }) => message)];
    for (const command of ['verify', 'migrate']) {
      errors.push((await store([command, '--storage', url, '--encryption-provider-config', config], { api })).error);
    }
    return errors;
  }

  it('may name a resource that is not stored', async () => {
    expect(await errorsWith('pizzaquotes', '*')).to.deep.equal([undefined, undefined, undefined]);
  });

  it('may not leave out one that is stored', async () => {
    for (const error of await errorsWith('pizzas')) expect(error).to.match(/no entry covers .*toppings\./);
  });

  it('may not name one that the server lacks', async () => {
    for (const error of await errorsWith('pizzas', 'ordres')) expect(error).to.include('there is no resource "ordres.');
  });
});
